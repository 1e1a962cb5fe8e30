#include "server/service/deployments.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "base/hash.h"
#include "base/strings.h"
#include "server/model/codec.h"
#include "server/model/names.h"
#include "server/model/redaction.h"
#include "server/model/spelling.h"
#include "server/service/admission.h"
#include "server/service/lifecycle.h"
#include "server/service/states.h"
#include "server/store/blobs.h"
#include "server/store/notes.h"
#include "server/store/tables.h"

namespace loam::server {
namespace {

void take_fields(Deployment& deployment, const Deployment& wanted,
                 const std::vector<std::string>& paths) {
  const TextMap environment = deployment.environment;
  for (const std::string& path : paths) {
    copy_shaped_field(shape_of<Deployment>(), path, &wanted, &deployment);
  }
  for (auto& [name, value] : deployment.environment) {
    if (value == hidden_value && environment.contains(name)) value = environment.at(name);
  }
}

bool names_what_runs_use(const std::string& path) {
  const std::string_view field = split(path, '.').front();
  return is_spelling_of(field, "terraformBlueprint") || is_spelling_of(field, "environment");
}

/// It goes on following its branch, or the merges into that would no longer reach it.
void adopt_settings(Deployment& deployment, const Preview& preview) {
  const std::optional<GitSource> followed = deployment.terraform_blueprint.git_source;
  deployment.terraform_blueprint = preview.terraform_blueprint;
  deployment.environment = preview.environment;
  std::optional<GitSource>& source = deployment.terraform_blueprint.git_source;
  if (followed && source && repository_key(followed->repo) == repository_key(source->repo)) {
    source->ref = followed->ref;
  }
}

void refuse_if_locked(const Deployment& deployment) {
  if (!deployment.lock) return;
  refuse_for_now(fmt::format("{} is locked by {}. Unlock it first, with the lock id {}.",
                             deployment.name, deployment.lock->who, deployment.lock->lock_id));
}

void refuse_if_outputs_are_used(Transaction& tx, const std::string& name) {
  for (const Deployment& other : list<Deployment>(tx, {.parent = location_of(name)})) {
    for (const auto& [variable, value] : other.terraform_blueprint.external_values) {
      if (value.deployment_source.deployment != name || other.name == name) continue;
      refuse_for_now(
          fmt::format("The deployment {} takes its variable {} from {}. Update or delete "
                      "that one first.",
                      id_of(other.name), variable, id_of(name)));
    }
  }
}

/// The revision whose source fits the state: later ones that failed in planning, or that wait for
/// approval, have changed nothing. While another may yet apply, it is the latest.
Revision revision_behind_state(Transaction& tx, const Deployment& deployment) {
  const auto is_waiting = [](const Job& job) { return job.status == Job::Status::waiting; };
  if (std::ranges::all_of(revision_jobs(tx, deployment.name), is_waiting)) {
    for (std::int64_t number = deployment.revision_count - 1; number >= 0; --number) {
      const std::string name = fmt::format("{}/revisions/r-{}", deployment.name, number);
      if (name == deployment.applied_revision || !blob_parts(tx, name, Blob::resources).empty())
        return require<Revision>(tx, name);
    }
  }
  return require<Revision>(tx, deployment.latest_revision);
}

Operation queue_destroy(const Call& call, Deployment& deployment) {
  const Revision last = revision_behind_state(call.tx, deployment);
  Revision revision;
  revision.action = Revision::Action::destroy;
  revision.commit = last.commit;  // The branch may have moved on, or be gone.
  Blueprint own = std::exchange(deployment.terraform_blueprint, last.terraform_blueprint);
  Operation operation = queue_revision(call, deployment, std::move(revision), "delete");
  // The deployment stays if this fails or is cancelled.
  deployment.terraform_blueprint = std::move(own);
  put(call.tx, deployment);
  return operation;
}

}  // namespace

Operation create_deployment(const Call& call, const std::string& location, const std::string& id,
                            const Deployment& wanted) {
  require_role(call.caller, Role::applier);
  check_location(location);
  check_id(id, "deployment");
  Deployment deployment;
  deployment.name = deployment_name(location, id);
  if (find<Deployment>(call.tx, deployment.name)) {
    throw Refusal(
        Refusal::Code::already_exists,
        fmt::format("{} exists already. Update it, or choose another id.", deployment.name));
  }
  take_fields(deployment, wanted, given_fields(shape_of<Deployment>(), &wanted));
  admit_deployment(call, deployment);
  deployment.create_time = call.tx.now();
  remove_revisions(call.tx, deployment.name);
  audit(call.tx, call.caller.name, "deployments.create", deployment.name);
  return queue_revision(call, deployment, {}, "create");
}

Operation update_deployment(const Call& call, const std::string& name, const Deployment& wanted,
                            const std::vector<std::string>& mask) {
  require_role(call.caller, Role::applier);
  auto deployment = require<Deployment>(call.tx, name);
  const std::chrono::seconds interval = deployment.drift_check_interval;
  const std::vector<std::string> paths =
      mask.empty() ? given_fields(shape_of<Deployment>(), &wanted) : mask;
  take_fields(deployment, wanted, paths);
  admit_deployment(call, deployment);
  if (deployment.drift_check_interval != interval) deployment.next_drift_check = call.tx.now();
  audit(call.tx, call.caller.name, "deployments.update", name, join(paths, ", "));

  if (!mask.empty() && std::ranges::none_of(paths, names_what_runs_use)) {
    settle_deployment(call.tx, deployment);
    return instant_operation(call.tx, "update", deployment);
  }
  refuse_if_locked(deployment);
  outdate_plans(call.tx, deployment);
  Revision revision;
  revision.action = Revision::Action::update;
  return queue_revision(call, deployment, std::move(revision), "update");
}

Operation delete_deployment(const Call& call, const std::string& name, DeletePolicy policy,
                            bool force) {
  require_role(call.caller, Role::applier);
  auto deployment = require<Deployment>(call.tx, name);
  if (!force) {
    refuse_for_now(
        fmt::format("{} has revisions, which would be deleted with it. Set force to go on.", name));
  }
  refuse_if_locked(deployment);
  refuse_if_outputs_are_used(call.tx, name);
  const bool abandon = policy == DeletePolicy::abandon;
  audit(call.tx, call.caller.name, abandon ? "deployments.abandon" : "deployments.delete", name);

  const bool running = current_lock(call.tx, deployment).has_value();
  if (!abandon && (deployment.may_own_objects || running)) return queue_destroy(call, deployment);
  if (running) {
    refuse_for_now(fmt::format("A revision of {} is running. Wait for it, or cancel it.", name));
  }
  remove_deployment(call.tx, name);
  deployment.state = Deployment::State::deleted;
  return instant_operation(call.tx, "delete", deployment);
}

Operation apply_preview(const Call& call, const std::string& name) {
  require_role(call.caller, Role::applier);
  auto preview = require<Preview>(call.tx, name);
  if (preview.deployment.empty()) {
    refuse_for_now(fmt::format("{} was planned from no state. Create a deployment instead.", name));
  }
  if (preview.state == Preview::State::stale) {
    refuse_for_now(fmt::format(
        "{} is STALE: its deployment has been changed or applied since. Create a new preview.",
        name));
  }
  if (preview.state != Preview::State::succeeded) {
    refuse_for_now(
        fmt::format("{} is {}, and only a preview that is SUCCEEDED can be applied. Wait "
                    "for it, or create a new one.",
                    name, name_of(preview.state)));
  }
  auto deployment = require<Deployment>(call.tx, preview.deployment);
  refuse_if_locked(deployment);
  const bool destroy = preview.preview_mode == Preview::Mode::destroy;
  if (destroy) refuse_if_outputs_are_used(call.tx, deployment.name);
  adopt_settings(deployment, preview);
  admit_deployment(call, deployment, name);
  preview.state = Preview::State::applying;
  save_run(call.tx, preview);
  audit(call.tx, call.caller.name, "previews.apply", name);

  Revision revision;
  revision.action = destroy ? Revision::Action::destroy : Revision::Action::update;
  revision.commit = preview.commit;
  revision.needs_review = true;
  revision.reviewed = name;
  return queue_revision(call, deployment, std::move(revision), destroy ? "delete" : "update");
}

std::optional<Operation> apply_commit(const Call& call, const std::string& name,
                                      const Trigger& trigger, const std::string& preview) {
  require_role(call.caller, Role::applier);
  auto deployment = require<Deployment>(call.tx, name);
  const std::string seen =
      fmt::format("commit/{}/{}/{}", name, sql_time(deployment.create_time), trigger.commit);
  if (find_note(call.tx, seen) || deployment.state == Deployment::State::deleting) {
    return std::nullopt;
  }
  put_note(call.tx, seen, {}, std::chrono::days(366));
  admit_deployment(call, deployment);
  audit(call.tx, call.caller.name, "deployments.merge", name, trigger.commit);

  Revision revision;
  revision.action = Revision::Action::update;
  revision.trigger = trigger;
  revision.commit = trigger.commit;
  revision.needs_review = true;
  const std::optional<Preview> reviewed = find<Preview>(call.tx, preview);
  if (reviewed && reviewed->deployment == name && reviewed->basis && reviewed->error_code.empty() &&
      reviewed->preview_mode == Preview::Mode::normal) {
    revision.reviewed = preview;
  }
  return queue_revision(call, deployment, std::move(revision), "update");
}

Operation approve_revision(const Call& call, const std::string& name,
                           const std::string& plan_digest) {
  require_role(call.caller, Role::applier);
  auto revision = require<Revision>(call.tx, name);
  if (revision.state != Revision::State::waiting_for_approval) {
    refuse_for_now(
        fmt::format("{} is {}, and does not wait for approval.", name, name_of(revision.state)));
  }
  if (!plan_digest.empty() && plan_digest != revision.plan_digest) {
    throw Refusal(
        Refusal::Code::aborted,
        fmt::format("{} has been planned again since you read it. Review its new plan.", name));
  }
  revision.state = Revision::State::applying;
  revision.state_detail.clear();
  revision.reviewed = name;
  revision.approved_by = call.caller.name;
  save_run(call.tx, revision);
  Operation operation = resume_job(call.tx, revision.operation);
  auto deployment = require<Deployment>(call.tx, parent_of(name));
  settle_deployment(call.tx, deployment);
  audit(call.tx, call.caller.name, "revisions.approve", name, revision.plan_digest);
  return operation;
}

std::string store_upload(const Call& call, const std::string& location, std::string_view archive) {
  require_role(call.caller, Role::applier);
  check_location(location);
  if (!archive.starts_with("\x1F\x8B")) {
    throw Refusal(Refusal::Code::invalid_argument,
                  "An upload must be a .tar.gz. Make one with `tar -czf source.tar.gz -C DIR .`.");
  }
  std::string name = location + "/uploads/" + to_hex(digest(Digest::sha256, archive)).substr(0, 32);
  put_blob(call.tx, {name, Blob::source}, archive);
  audit(call.tx, call.caller.name, "uploads.create", name);
  return name;
}

}  // namespace loam::server

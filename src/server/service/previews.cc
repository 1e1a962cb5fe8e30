#include "server/service/previews.h"

#include <fmt/core.h>

#include "base/version.h"
#include "server/model/codec.h"
#include "server/model/names.h"
#include "server/service/admission.h"
#include "server/service/lifecycle.h"
#include "server/store/tables.h"

namespace loam::server {
namespace {

/// Whether it would run other code than an allowed repository's, or hand a deployment's secrets to
/// code that the deployment does not name.
bool reaches_further(const Preview& wanted, const Deployment* deployment) {
  const Blueprint& blueprint = wanted.terraform_blueprint;
  if (blueprint.upload_source || !blueprint.external_values.empty() ||
      !wanted.environment.empty() || !wanted.worker_pool.empty()) {
    return true;
  }
  if (deployment == nullptr || !blueprint.git_source || blueprint.git_source->repo.empty()) {
    return false;
  }
  const std::optional<GitSource>& own = deployment->terraform_blueprint.git_source;
  return !own || own->repo != blueprint.git_source->repo;
}

void inherit_settings(Preview& preview, const Deployment& deployment) {
  Blueprint& own = preview.terraform_blueprint;
  const Blueprint& base = deployment.terraform_blueprint;
  if (!own.git_source && !own.upload_source) {
    own.git_source = base.git_source;
    own.upload_source = base.upload_source;
  } else if (own.git_source && own.git_source->repo.empty() && base.git_source) {
    own.git_source->repo = base.git_source->repo;
    if (own.git_source->directory.empty()) own.git_source->directory = base.git_source->directory;
    if (own.git_source->ref.empty()) own.git_source->ref = base.git_source->ref;
  }
  for (const auto& entry : base.external_values) {
    if (!own.input_values.contains(entry.first)) own.external_values.insert(entry);
  }
  for (const auto& entry : base.input_values) {
    if (!own.external_values.contains(entry.first)) own.input_values.insert(entry);
  }
  preview.environment.insert(deployment.environment.begin(), deployment.environment.end());
  if (preview.tf_version_constraint.empty()) {
    preview.tf_version_constraint = deployment.tf_version_constraint;
  }
  if (preview.worker_pool.empty()) preview.worker_pool = deployment.worker_pool;
}

}  // namespace

Operation create_preview(const Call& call, const std::string& location, const std::string& id,
                         const Preview& wanted) {
  require_role(call.caller, Role::planner);
  check_location(location);
  if (!id.empty()) check_id(id, "preview");
  Preview preview;
  static_cast<Settings&>(preview) = wanted;
  preview.name = location + "/previews/" + (id.empty() ? random_id("preview") : id);
  if (find<Preview>(call.tx, preview.name)) {
    throw Refusal(Refusal::Code::already_exists,
                  fmt::format("{} exists already. Delete it, or choose another id.", preview.name));
  }

  std::optional<Deployment> deployment;
  if (!wanted.deployment.empty()) {
    deployment = require<Deployment>(call.tx, deployment_name(location, wanted.deployment));
    preview.deployment = deployment->name;
    inherit_settings(preview, *deployment);
  } else if (wanted.preview_mode == Preview::Mode::destroy) {
    throw Refusal(Refusal::Code::invalid_argument,
                  "A preview of mode DELETE needs a state. Name its deployment.");
  }
  if (reaches_further(wanted, deployment ? &*deployment : nullptr)) {
    require_role(call.caller, Role::applier);
  }
  admit_settings(call, preview.name, preview, preview.deployment);

  const bool waits = wanted.state == Preview::State::waiting_for_approval;
  Operation operation = begin_operation(call.tx, preview.name, "create", preview.name,
                                        waits ? Step::waiting_for_approval : Step::queued);
  preview.operation = operation.name;
  preview.created_by = call.caller.name;
  preview.trigger = wanted.trigger;
  preview.commit = wanted.commit;
  preview.tf_version = compatible_version;
  preview.create_time = call.tx.now();
  preview.preview_mode = wanted.preview_mode;
  preview.drift_check = wanted.drift_check;
  if (waits) {
    preview.state = wanted.state;
    preview.state_detail = wanted.state_detail;
  }
  save_run(call.tx, preview);
  put_job(call.tx, {.operation = operation.name,
                    .run = preview.name,
                    .deployment = preview.deployment,
                    .pool = preview.worker_pool,
                    .status = waits ? Job::Status::waiting : Job::Status::queued});
  if (!preview.drift_check) {
    audit(call.tx, call.caller.name, "previews.create", preview.name, preview.commit);
  }
  return operation;
}

Operation approve_preview(const Call& call, const std::string& name) {
  require_role(call.caller, Role::applier);
  auto preview = require<Preview>(call.tx, name);
  if (preview.state != Preview::State::waiting_for_approval) {
    refuse_for_now(
        fmt::format("{} is {}, and does not wait for approval.", name, name_of(preview.state)));
  }
  preview.state = Preview::State::creating;
  preview.state_detail.clear();
  preview.approved_by = call.caller.name;
  save_run(call.tx, preview);
  audit(call.tx, call.caller.name, "previews.approve", name, preview.commit);
  return resume_job(call.tx, preview.operation);
}

Operation delete_preview(const Call& call, const std::string& name) {
  require_role(call.caller, Role::planner);
  auto preview = require<Preview>(call.tx, name);
  for (const Job& job : revision_jobs(call.tx, preview.deployment)) {
    if (require<Revision>(call.tx, job.run).reviewed == name) {
      refuse_for_now(
          fmt::format("{} is about to apply this preview. Wait for it, or cancel it.", job.run));
    }
  }
  remove_preview(call.tx, preview);
  audit(call.tx, call.caller.name, "previews.delete", name);
  preview.state = Preview::State::deleted;
  return instant_operation(call.tx, "delete", preview);
}

}  // namespace loam::server

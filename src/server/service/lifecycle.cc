#include "server/service/lifecycle.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "base/version.h"
#include "server/model/codec.h"
#include "server/model/names.h"
#include "server/model/redaction.h"
#include "server/service/operations.h"
#include "server/service/queue.h"
#include "server/store/blobs.h"
#include "server/store/notes.h"
#include "server/store/tables.h"

namespace loam::server {
namespace {

template <typename Record>
void save_and_report(Transaction& tx, Record& run) {
  run.update_time = tx.now();
  put(tx, run);
  if (run.trigger) schedule_report(tx, *run.trigger);
}

std::optional<Status> failure_of(const Run& run) {
  if (run.error_code.empty()) return std::nullopt;
  const Refusal::Code code = run.error_code == cancelled_error    ? Refusal::Code::cancelled
                             : run.error_code == superseded_error ? Refusal::Code::aborted
                                                                  : Refusal::Code::unknown;
  return Status{static_cast<std::int64_t>(code),
                run.state_detail.empty() ? run.error_code : run.state_detail};
}

template <typename Target>
Operation end_operation(Transaction& tx, const std::string& name, const Target& target,
                        const std::optional<Status>& failure = {}) {
  auto operation = require<Operation>(tx, name);
  operation.done = true;
  operation.metadata.step = failure ? Step::failed : Step::succeeded;
  operation.metadata.end_time = tx.now();
  operation.error = failure;
  if (!failure) operation.response = {to_json(redacted(target, Role::viewer), Form::shown)};
  put(tx, operation);
  erase_job(tx, name);
  return operation;
}

void record_drift(Transaction& tx, const Preview& check, Deployment deployment) {
  if (deployment.drift) {
    if (const auto earlier = find<Preview>(tx, deployment.drift->preview)) {
      remove_preview(tx, *earlier);
    }
  }
  const ChangeCounts counts = check.counts.value_or(ChangeCounts());
  const std::int64_t drifted = std::max({counts.drift, counts.add, counts.change, counts.destroy});
  deployment.drift = Drift{.state = !check.error_code.empty() ? Drift::State::check_failed
                                    : drifted > 0             ? Drift::State::drifted
                                                              : Drift::State::none,
                           .preview = check.name,
                           .resource_count = drifted,
                           .check_time = tx.now()};
  put(tx, deployment);
}

/// A preview that a revision was to apply is left stale, whatever came of that.
void release_reviewed(Transaction& tx, const std::string& deployment) {
  if (!revision_jobs(tx, deployment).empty()) return;
  const std::string applying(name_of(Preview::State::applying));
  for (Preview& preview : list<Preview>(tx, {.deployment = deployment, .state = applying})) {
    preview.state = Preview::State::stale;
    save_run(tx, preview);
  }
}

std::string old_settings_key(const Preview& preview) { return "old-settings/" + preview.operation; }

/// A preview inherits settings when it is made, but reads the state's version only when it plans.
/// Applying one that was made before they changed would bring the old ones back.
void note_change_of_settings(Transaction& tx, const Deployment& deployment) {
  const std::optional<Revision> before = find<Revision>(tx, deployment.latest_revision);
  if (!before || (before->environment == deployment.environment &&
                  to_json(before->terraform_blueprint, Form::stored) ==
                      to_json(deployment.terraform_blueprint, Form::stored))) {
    return;
  }
  for (const auto state : {Preview::State::creating, Preview::State::waiting_for_approval}) {
    const Selection unfinished{.deployment = deployment.name, .state = std::string(name_of(state))};
    // A note, as its worker replaces the record.
    for (const Preview& preview : list<Preview>(tx, unfinished))
      put_note(tx, old_settings_key(preview), {}, std::chrono::days(366));
  }
}

void record_outcome(Transaction& tx, const Job& job, const Revision& revision,
                    Deployment& deployment) {
  const bool applied = revision.error_code.empty();
  const bool withdrawn = !job.began && (revision.error_code == cancelled_error ||
                                        revision.error_code == superseded_error);
  if (withdrawn) return;
  deployment.error_code = applied ? "" : "REVISION_FAILED";
  deployment.tf_errors = revision.tf_errors;
  if (job.began) outdate_plans(tx, deployment);
  if (job.began || applied) {
    for (const std::string& unit : blob_parts(tx, deployment.name, Blob::state)) {
      put_blob(tx, {revision.name, Blob::state, unit},
               *find_blob(tx, {deployment.name, Blob::state, unit}));
    }
  }
  if (!applied) return;
  deployment.applied_revision = revision.name;
  deployment.commit = revision.commit;
  deployment.source_paths = revision.source_paths;
  deployment.tf_version = compatible_version;
  deployment.may_own_objects = true;
  deployment.drift.reset();
  deployment.next_drift_check = tx.now() + deployment.drift_check_interval;
}

/// Its log stays, for whoever is following it. Nothing that holds a secret does.
void end_deployment(Transaction& tx, Revision last, Deployment deployment) {
  deployment.state = Deployment::State::deleted;
  end_operation(tx, last.operation, deployment);
  remove_deployment(tx, deployment.name, last.name);
  const std::string log = read_stream(tx, last.name, log_stream);
  erase_content(tx, last.name);
  append_to_stream(tx, last.name, log_stream, log);
  put(tx, redacted(std::move(last), Role::viewer));
}

}  // namespace

void save_run(Transaction& tx, Preview& preview) { save_and_report(tx, preview); }
void save_run(Transaction& tx, Revision& revision) { save_and_report(tx, revision); }

Operation begin_operation(Transaction& tx, const std::string& target, std::string_view verb,
                          const std::string& run, Step step) {
  Operation operation{.name = location_of(target) + "/operations/" + random_id("operation"),
                      .metadata = {.target = target,
                                   .verb = std::string(verb),
                                   .run = run,
                                   .step = step,
                                   .create_time = tx.now()}};
  put(tx, operation);
  return operation;
}

Operation instant_operation(Transaction& tx, std::string_view verb, const Deployment& result) {
  return end_operation(tx, begin_operation(tx, result.name, verb, {}).name, result);
}

Operation instant_operation(Transaction& tx, std::string_view verb, const Preview& result) {
  return end_operation(tx, begin_operation(tx, result.name, verb, {}).name, result);
}

Operation move_operation(Transaction& tx, const std::string& name, Step step) {
  auto operation = require<Operation>(tx, name);
  operation.metadata.step = step;
  put(tx, operation);
  return operation;
}

Operation resume_job(Transaction& tx, const std::string& operation) {
  Job job = find_job(tx, operation).value();
  job.status = Job::Status::queued;
  put_job(tx, job);
  return move_operation(tx, operation, Step::queued);
}

Operation queue_revision(const Call& call, Deployment& deployment, Revision revision,
                         std::string_view verb) {
  if (deployment.state == Deployment::State::deleting) {
    refuse_for_now(
        fmt::format("{} is being deleted. Wait for that, or cancel it.", deployment.name));
  }
  note_change_of_settings(call.tx, deployment);
  static_cast<Settings&>(revision) = deployment;
  revision.name = fmt::format("{}/revisions/r-{}", deployment.name, deployment.revision_count++);
  Operation operation = begin_operation(call.tx, deployment.name, verb, revision.name);
  revision.operation = operation.name;
  revision.created_by = call.caller.name;
  revision.tf_version = compatible_version;
  revision.create_time = call.tx.now();
  save_run(call.tx, revision);
  put_job(call.tx, {.operation = operation.name,
                    .run = revision.name,
                    .deployment = deployment.name,
                    .pool = deployment.worker_pool,
                    .is_revision = true,
                    .held = deployment.lock.has_value()});
  deployment.latest_revision = revision.name;
  settle_deployment(call.tx, deployment);
  return operation;
}

void settle_deployment(Transaction& tx, Deployment& deployment) {
  using State = Deployment::State;
  const std::vector<Job> jobs = revision_jobs(tx, deployment.name);
  const auto is_waiting = [](const Job& job) { return job.status == Job::Status::waiting; };
  const auto waiting = std::ranges::find_if(jobs, is_waiting);
  const bool is_new = deployment.applied_revision.empty();

  if (!jobs.empty() && require<Revision>(tx, jobs.back().run).action == Revision::Action::destroy) {
    deployment.state = State::deleting;
  } else if (!jobs.empty() && is_new) {
    deployment.state = State::creating;
  } else if (!std::ranges::all_of(jobs, is_waiting)) {
    deployment.state = State::updating;
  } else {
    deployment.state = is_new || !deployment.error_code.empty() ? State::failed : State::active;
  }

  if (waiting != jobs.end()) {
    deployment.state_detail = fmt::format("Revision {} waits for approval.", id_of(waiting->run));
  } else if (!jobs.empty() && deployment.lock) {
    deployment.state_detail = fmt::format("Revision {} waits for the lock that {} holds.",
                                          id_of(jobs.front().run), deployment.lock->who);
  } else if (deployment.state == State::failed) {
    deployment.state_detail = require<Revision>(tx, deployment.latest_revision).state_detail;
  } else {
    deployment.state_detail.clear();
  }
  deployment.lock_state =
      deployment.lock ? Deployment::LockState::locked : Deployment::LockState::unlocked;
  deployment.update_time = tx.now();
  put(tx, deployment);
}

void outdate_plans(Transaction& tx, Deployment& deployment) {
  ++deployment.state_version;
  const std::string succeeded(name_of(Preview::State::succeeded));
  for (Preview& preview : list<Preview>(tx, {.deployment = deployment.name, .state = succeeded})) {
    preview.state = Preview::State::stale;
    save_run(tx, preview);
  }
}

void supersede_earlier(Transaction& tx, const Job& job) {
  for (const Job& earlier : revision_jobs(tx, job.deployment)) {
    if (earlier.operation == job.operation) return;
    fail_job(tx, earlier, superseded_error,
             fmt::format("Revision {} took its place. Nothing was changed.", id_of(job.run)));
  }
}

void end_preview(Transaction& tx, Preview preview) {
  const std::optional<Deployment> deployment = find<Deployment>(tx, preview.deployment);
  const bool outdated =
      (deployment && preview.basis && preview.basis->state_version != deployment->state_version) ||
      find_note(tx, old_settings_key(preview)).has_value();
  preview.state = !preview.error_code.empty() ? Preview::State::failed
                  : outdated                  ? Preview::State::stale
                                              : Preview::State::succeeded;
  save_run(tx, preview);
  end_operation(tx, preview.operation, preview, failure_of(preview));
  if (preview.drift_check && deployment && !outdated && preview.error_code != cancelled_error) {
    record_drift(tx, preview, *deployment);
  }
}

void end_revision(Transaction& tx, const Job& job, Revision revision) {
  const bool applied = revision.error_code.empty();
  if (applied) supersede_earlier(tx, job);
  revision.state = applied ? Revision::State::applied : Revision::State::failed;
  save_run(tx, revision);
  erase_job(tx, job.operation);

  auto deployment = require<Deployment>(tx, job.deployment);
  if (applied && revision.action == Revision::Action::destroy) {
    return end_deployment(tx, std::move(revision), std::move(deployment));
  }
  record_outcome(tx, job, revision, deployment);
  settle_deployment(tx, deployment);
  release_reviewed(tx, deployment.name);
  end_operation(tx, job.operation, deployment, failure_of(revision));
}

void fail_job(Transaction& tx, const Job& job, std::string_view error_code, std::string detail) {
  append_to_stream(tx, job.run, log_stream, detail + "\n");
  const auto failed = [&](auto run) {
    run.error_code = error_code;
    run.state_detail = std::move(detail);
    return run;
  };
  if (job.is_revision) return end_revision(tx, job, failed(require<Revision>(tx, job.run)));
  end_preview(tx, failed(require<Preview>(tx, job.run)));
}

void remove_preview(Transaction& tx, const Preview& preview) {
  if (const std::optional<Job> job = find_job(tx, preview.operation)) {
    fail_job(tx, *job, cancelled_error, "The preview was deleted.");
  }
  erase<Preview>(tx, preview.name);
  erase_content(tx, preview.name);
}

void remove_deployment(Transaction& tx, const std::string& name, const std::string& spared) {
  for (const Job& job : revision_jobs(tx, name)) {
    fail_job(tx, job, cancelled_error, "The deployment was deleted.");
  }
  for (const Preview& preview : list<Preview>(tx, {.deployment = name}))
    remove_preview(tx, preview);
  remove_revisions(tx, name, spared);
  erase<Deployment>(tx, name);
  erase_content(tx, name);
}

void remove_revisions(Transaction& tx, const std::string& deployment, const std::string& spared) {
  scan<Revision>(tx, {.parent = deployment}, [&](const Revision& revision, std::int64_t) {
    if (revision.name != spared) {
      erase<Revision>(tx, revision.name);
      erase_content(tx, revision.name);
    }
    return true;
  });
}

void refuse_for_now(const std::string& message) {
  throw Refusal(Refusal::Code::failed_precondition, message);
}

}  // namespace loam::server

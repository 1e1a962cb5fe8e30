#include "server/service/operations.h"

#include <fmt/core.h>

#include "server/model/codec.h"
#include "server/service/lifecycle.h"
#include "server/service/queue.h"
#include "server/store/chores.h"
#include "server/store/tables.h"

namespace loam::server {

void cancel_operation(const Call& call, const std::string& name) {
  require_role(call.caller, Role::planner);
  auto operation = require<Operation>(call.tx, name);
  std::optional<Job> job = find_job(call.tx, name);
  if (!job) return;
  if (job->is_revision) require_role(call.caller, Role::applier);
  operation.metadata.requested_cancellation = true;
  put(call.tx, operation);
  audit(call.tx, call.caller.name, "operations.cancel", job->run);
  if (job->status == Job::Status::running) {
    job->cancelled = true;
    put_job(call.tx, *job);
  } else {
    fail_job(call.tx, *job, cancelled_error,
             fmt::format("Cancelled by {}. Nothing was changed.", call.caller.name));
  }
}

void delete_operation(const Call& call, const std::string& name) {
  require_role(call.caller, Role::applier);
  if (!require<Operation>(call.tx, name).done) {
    refuse_for_now(fmt::format("{} is not done. Wait for it, or cancel it.", name));
  }
  erase<Operation>(call.tx, name);
  audit(call.tx, call.caller.name, "operations.delete", name);
}

void schedule_report(Transaction& tx, const Trigger& trigger) {
  const std::string subject =
      trigger.pull_request != 0 ? fmt::format("#{}", trigger.pull_request) : "@" + trigger.commit;
  schedule_chore(tx, report_chore,
                 fmt::format("{}/{}{}", trigger.forge, trigger.repository, subject),
                 to_json(trigger, Form::stored));
}

}  // namespace loam::server

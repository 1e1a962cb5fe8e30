#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "server/model/refusal.h"
#include "server/service/call.h"
#include "server/store/jobs.h"

// How previews and revisions begin and end, and what that does to their deployment, operation and
// job. Only the rest of the service uses these; they check no role.
namespace loam::server {

/// Stores it, and has its pull request told.
void save_run(Transaction& tx, Preview& preview);
void save_run(Transaction& tx, Revision& revision);

/// Starts an operation that `run` will end.
Operation begin_operation(Transaction& tx, const std::string& target, std::string_view verb,
                          const std::string& run, Step step = Step::queued);
/// An operation that is over as soon as it is asked for.
Operation instant_operation(Transaction& tx, std::string_view verb, const Deployment& result);
Operation instant_operation(Transaction& tx, std::string_view verb, const Preview& result);
Operation move_operation(Transaction& tx, const std::string& name, Step step);
/// Queues the job of an operation that waited for approval.
Operation resume_job(Transaction& tx, const std::string& operation);

/// Numbers `revision`, gives it the settings of `deployment`, queues it and stores both.
Operation queue_revision(const Call& call, Deployment& deployment, Revision revision,
                         std::string_view verb);
/// Works out the deployment's state from its queue and last result, and stores it.
void settle_deployment(Transaction& tx, Deployment& deployment);
/// After this, no earlier plan is applied without being made again. Does not store `deployment`.
void outdate_plans(Transaction& tx, Deployment& deployment);
/// Ends the revisions before `job` that still wait, as it has overtaken them.
void supersede_earlier(Transaction& tx, const Job& job);

/// They failed if they have an `error_code`.
void end_preview(Transaction& tx, Preview preview);
void end_revision(Transaction& tx, const Job& job, Revision revision);
/// For a job that no worker has.
void fail_job(Transaction& tx, const Job& job, std::string_view error_code, std::string detail);

/// Each ends what it has under way, too.
void remove_preview(Transaction& tx, const Preview& preview);
/// The revision `spared` stays for its log, until `remove_revisions`.
void remove_deployment(Transaction& tx, const std::string& name, const std::string& spared = {});
void remove_revisions(Transaction& tx, const std::string& deployment,
                      const std::string& spared = {});

[[noreturn]] void refuse_for_now(const std::string& message);

}  // namespace loam::server

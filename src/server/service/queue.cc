#include "server/service/queue.h"

#include <fmt/core.h>

#include <utility>

#include "base/hash.h"
#include "server/service/lifecycle.h"
#include "server/store/blobs.h"
#include "server/store/tables.h"

namespace loam::server {
namespace {

/// So that a run which kills its workers cannot do so for ever.
constexpr std::int64_t most_attempts = 5;

Job leased_job(Transaction& tx, const Lease& lease) {
  std::optional<Job> job = find_job(tx, lease.operation);
  if (!job || job->token != lease.token || job->expires <= tx.now()) throw LeaseLost();
  return *std::move(job);
}

/// Ends a job that must not be handed out again.
bool give_up_on(Transaction& tx, const Job& job) {
  if (job.cancelled && !job.began) {
    fail_job(tx, job, cancelled_error, "Cancelled. Nothing was changed.");
  } else if (job.attempts >= most_attempts) {
    fail_job(tx, job, worker_lost_error,
             fmt::format("{} workers were lost on this run. See their logs. {}", job.attempts,
                         job.began ? "Objects may have been changed that the state does not show."
                                   : "Nothing was changed."));
  } else {
    return false;
  }
  return true;
}

}  // namespace

bool has_work(Transaction& tx, const std::string& pool) { return next_job(tx, pool).has_value(); }

std::optional<Lease> claim_work(Transaction& tx, const std::string& worker, const std::string& pool,
                                std::chrono::milliseconds duration) {
  std::optional<Job> job = next_job(tx, pool);
  while (job && give_up_on(tx, *job)) job = next_job(tx, pool);
  if (!job) return std::nullopt;
  job->status = Job::Status::running;
  job->token = worker + "/" + to_hex(random_bytes(16));
  job->expires = tx.now() + duration;
  ++job->attempts;
  put_job(tx, *job);
  return Lease{.task = job->began         ? Lease::Task::recovery
                       : job->is_revision ? Lease::Task::revision
                                          : Lease::Task::preview,
               .operation = job->operation,
               .run = job->run,
               .deployment = job->deployment,
               .token = job->token,
               .attempt = job->attempts};
}

void require_lease(Transaction& tx, const Lease& lease) { leased_job(tx, lease); }

bool renew_lease(Transaction& tx, const Lease& lease, std::chrono::milliseconds duration) {
  Job job = leased_job(tx, lease);
  job.expires = tx.now() + duration;
  put_job(tx, job);
  return job.cancelled;
}

void release_lease(Transaction& tx, const Lease& lease) {
  Job job = leased_job(tx, lease);
  job.expires = {};
  --job.attempts;
  if (!job.began) {
    job.status = Job::Status::queued;
    move_operation(tx, job.operation, Step::queued);
  }
  put_job(tx, job);
}

void set_step(Transaction& tx, const Lease& lease, Step step) {
  require_lease(tx, lease);
  move_operation(tx, lease.operation, step);
}

bool begin_applying(Transaction& tx, const Lease& lease, const Revision& revision) {
  Job job = leased_job(tx, lease);
  if (job.began) throw std::logic_error("a revision is applied only once");
  if (job.cancelled) return false;
  supersede_earlier(tx, job);
  job.began = true;
  job.attempts = 0;
  put_job(tx, job);
  put(tx, revision);
  auto deployment = require<Deployment>(tx, job.deployment);
  deployment.commit = revision.commit;
  deployment.may_own_objects = true;
  outdate_plans(tx, deployment);
  put(tx, deployment);
  audit(tx, revision.created_by, "revisions.apply", revision.name, revision.commit);
  return true;
}

void store_leased_state(Transaction& tx, const Lease& lease, const std::string& unit,
                        std::string_view state) {
  const Job job = leased_job(tx, lease);
  if (!job.is_revision) throw std::logic_error("only a revision writes a state");
  if (!job.began) {
    auto deployment = require<Deployment>(tx, job.deployment);
    outdate_plans(tx, deployment);
    put(tx, deployment);
  }
  put_blob(tx, {job.deployment, Blob::state, unit}, state);
}

void finish_preview(Transaction& tx, const Lease& lease, Preview preview) {
  require_lease(tx, lease);
  end_preview(tx, std::move(preview));
}

void finish_revision(Transaction& tx, const Lease& lease, Revision revision) {
  end_revision(tx, leased_job(tx, lease), std::move(revision));
}

void await_approval(Transaction& tx, const Lease& lease, Revision revision) {
  Job job = leased_job(tx, lease);
  if (job.cancelled) return static_cast<void>(give_up_on(tx, job));
  supersede_earlier(tx, job);
  job.status = Job::Status::waiting;
  job.expires = {};
  job.attempts = 0;
  put_job(tx, job);
  revision.state = Revision::State::waiting_for_approval;
  revision.approved_by.clear();
  revision.plan_digest = to_hex(random_bytes(16));
  save_run(tx, revision);
  move_operation(tx, job.operation, Step::waiting_for_approval);
  auto deployment = require<Deployment>(tx, job.deployment);
  settle_deployment(tx, deployment);
}

QueueSize queue_size(Transaction& tx) {
  return {count_jobs(tx, Job::Status::queued), count_jobs(tx, Job::Status::running),
          count_jobs(tx, Job::Status::waiting)};
}

}  // namespace loam::server

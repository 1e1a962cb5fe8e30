#pragma once

#include <chrono>
#include <cstdint>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>

#include "server/model/records.h"
#include "server/store/store.h"

// The worker's side of the service. A deployment's revisions are handed out one at a time, in
// order, and its previews wait for the revisions before them.
namespace loam::server {

struct Lease {
  enum class Task : std::uint8_t {
    preview,
    revision,
    /// A revision whose worker was lost after `begin_applying`. It must not be applied again:
    /// store what its journal holds, and fail it.
    recovery,
  };

  Task task = Task::preview;
  std::string operation;
  std::string run;         // The preview or revision.
  std::string deployment;  // May be empty for a preview.
  std::string token;
  std::int64_t attempt = 1;
};

/// The lease ran out, or its run was deleted. Nothing more may be done for it.
class LeaseLost : public std::runtime_error {
 public:
  LeaseLost() : std::runtime_error("The worker no longer holds the lease on this run.") {}
};

/// Cheap enough to poll in a reading transaction.
[[nodiscard]] bool has_work(Transaction& tx, const std::string& pool);
/// Also takes over from workers whose lease has run out. A run that lost five workers fails.
[[nodiscard]] std::optional<Lease> claim_work(Transaction& tx, const std::string& worker,
                                              const std::string& pool,
                                              std::chrono::milliseconds duration);

// All that follows throws `LeaseLost`.

/// Call it first in each transaction that writes anything else for the run, such as logs or plans.
void require_lease(Transaction& tx, const Lease& lease);
/// Gives whether the run has been cancelled.
[[nodiscard]] bool renew_lease(Transaction& tx, const Lease& lease,
                               std::chrono::milliseconds duration);
/// Leaves the run to another worker at once, as on a shutdown.
void release_lease(Transaction& tx, const Lease& lease);
void set_step(Transaction& tx, const Lease& lease, Step step);
/// The point after which the revision is never run again. Commit it before the apply starts.
/// Stores `revision`. False, and nothing is begun, if the run has been cancelled.
[[nodiscard]] bool begin_applying(Transaction& tx, const Lease& lease, const Revision& revision);
/// For an apply, or for the replay of a journal.
void store_leased_state(Transaction& tx, const Lease& lease, const std::string& unit,
                        std::string_view state);

/// These end the lease. Each takes the record as the worker has filled it in, and sets its state:
/// it failed if it has an `error_code`.
void finish_preview(Transaction& tx, const Lease& lease, Preview preview);
void finish_revision(Transaction& tx, const Lease& lease, Revision revision);
/// The revision's own plan and difference must be stored. It is handed out again once approved,
/// with itself as `reviewed`, unless a later revision starts first.
void await_approval(Transaction& tx, const Lease& lease, Revision revision);

/// Values of `error_code` that the service treats in their own way.
inline constexpr const char* cancelled_error = "CANCELLED";
/// A webhook's commit that the deployment is past already. It leaves the deployment as it was.
inline constexpr const char* superseded_error = "SUPERSEDED";
inline constexpr const char* worker_lost_error = "WORKER_LOST";

struct QueueSize {
  std::int64_t queued = 0;
  std::int64_t running = 0;
  std::int64_t waiting_for_approval = 0;
};
[[nodiscard]] QueueSize queue_size(Transaction& tx);

}  // namespace loam::server

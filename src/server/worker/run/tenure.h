#pragma once

#include <atomic>
#include <chrono>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>

#include "base/cancellation.h"
#include "base/thread.h"
#include "server/service/queue.h"
#include "server/worker/options.h"
#include "server/worker/run/run_log.h"

namespace loam::server::worker {

using Clock = std::chrono::steady_clock;

/// A worker's hold on one run. A thread of its own renews the lease and stores the log. All but
/// `enter` and `finish` is thread-safe.
class Tenure {
 public:
  enum class Phase : std::uint8_t {
    catching_up,  // Replaying an earlier revision's journal.
    planning,
    applying,
    recovering
  };
  using Work = std::function<void(Transaction&)>;

  /// `asked_at` is a time before the lease was granted.
  Tenure(Store& store, Lease lease, Clock::time_point asked_at, const Options& options,
         const Cancellation& shutdown, RunLog& log);
  Tenure(const Tenure&) = delete;
  Tenure& operator=(const Tenure&) = delete;
  ~Tenure();

  [[nodiscard]] const Lease& lease() const { return lease_; }
  [[nodiscard]] Phase phase() const { return phase_; }
  /// A recovery cannot be cancelled, and has a time limit of its own.
  void enter(Phase phase);

  /// When nothing of the run may be alive any more: well before another worker can take over.
  [[nodiscard]] Clock::time_point deadline() const { return deadline_; }
  [[nodiscard]] bool is_lost() const;
  [[nodiscard]] bool should_interrupt() const;
  /// Throws `Abandoned` or `RunFailure` if either of the two above holds.
  void check() const;

  /// These try again while the database fails, and throw `Abandoned` once the lease is lost.
  void read(const Work& work);
  void write(const Work& work);
  /// For work that ends the lease. Stores the rest of the log with it.
  void finish(const Work& work);

 private:
  [[nodiscard]] bool is_shut_down() const;
  void persist(const std::function<void()>& transact);
  void keep_alive();
  void renew();
  void stop_renewing();

  Store& store_;
  const Lease lease_;
  const Options& options_;
  RunLog& log_;
  std::string unstored_log_;  // Belongs to the thread while that runs.

  std::atomic<Phase> phase_ = Phase::planning;
  std::atomic<Clock::time_point> deadline_;
  std::atomic<Clock::time_point> time_limit_;
  std::atomic<Clock::time_point> shutdown_time_ = Clock::time_point::max();
  std::atomic<bool> cancelled_ = false;
  mutable std::atomic<bool> lost_ = false;

  Cancellation::Subscription on_shutdown_;
  Cancellation ended_;
  std::optional<Thread> renewer_;
};

}  // namespace loam::server::worker

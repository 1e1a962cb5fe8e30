#include "server/worker/worker.h"

#include <fmt/core.h>

#include <deque>
#include <mutex>
#include <optional>
#include <utility>

#include "base/os/confinement.h"
#include "base/os/program.h"
#include "base/thread.h"
#include "server/worker/run/failure.h"
#include "server/worker/tasks.h"

namespace loam::server::worker {
namespace {

constexpr std::chrono::milliseconds polling_interval{100};
constexpr std::chrono::seconds wait_after_failure{2};
constexpr std::chrono::seconds sweeping_interval{10};

struct Claim {
  Lease lease;
  Clock::time_point asked_at;
};

}  // namespace

class Worker::Implementation {
 public:
  Implementation(Store& store, Options options, Log& log)
      : store_(store),
        log_(log),
        machine_(std::move(options), log),
        name_(fmt::format("{}:{}", os::host_name(), os::process_id())) {}

  void run(const Cancellation& stop) {
    const Options& options = machine_.options();
    log_.info("worker.started", {{"worker", name_},
                                 {"pool", options.pool},
                                 {"workers", static_cast<std::int64_t>(options.workers)}});
    std::deque<Thread> threads;
    for (std::size_t i = 0; i < options.workers; ++i) {
      threads.emplace_back([&] {
        while (const std::optional<Claim> claim = await_work(stop)) carry_out(*claim, stop);
      });
    }
    do {
      try {
        machine_.sweep();
      } catch (const std::exception& failure) {
        log_.warning("worker.cleanup_failed", {{"cause", failure.what()}});
      }
    } while (stop.sleep_for(sweeping_interval));
    threads.clear();
    log_.info("worker.stopped", {{"worker", name_}});
  }

 private:
  std::optional<Claim> await_work(const Cancellation& stop) {
    const Options& options = machine_.options();
    const std::lock_guard only_one_polls(polling_);
    std::chrono::milliseconds pause{};
    while (stop.sleep_for(pause)) {
      pause = polling_interval;
      try {
        if (!store_.read([&](Transaction& tx) { return has_work(tx, options.pool); })) continue;
        const Clock::time_point asked_at = Clock::now();
        std::optional<Lease> lease = store_.write(
            [&](Transaction& tx) { return claim_work(tx, name_, options.pool, options.lease); });
        if (lease) return Claim{*std::move(lease), asked_at};
      } catch (const std::exception& failure) {
        log_.error("worker.claim_failed", {{"cause", failure.what()}});
        pause = wait_after_failure;
      }
    }
    return std::nullopt;
  }

  void carry_out(const Claim& claim, const Cancellation& stop) {
    const Lease& lease = claim.lease;
    const std::string_view task = lease.task == Lease::Task::preview    ? "preview"
                                  : lease.task == Lease::Task::revision ? "revision"
                                                                        : "recovery";
    log_.info("run.started", {{"run", lease.run}, {"task", task}, {"attempt", lease.attempt}});
    try {
      Attempt attempt(store_, lease, claim.asked_at, machine_, stop);
      const std::string outcome =
          lease.task == Lease::Task::preview ? run_preview(attempt) : run_revision(attempt);
      const auto time =
          std::chrono::duration_cast<std::chrono::milliseconds>(Clock::now() - claim.asked_at);
      log_.info("run.ended",
                {{"run", lease.run}, {"outcome", outcome}, {"milliseconds", time.count()}});
    } catch (const std::exception& cause) {
      log_.warning("run.abandoned", {{"run", lease.run}, {"cause", cause.what()}});
      // Otherwise the lease runs out, and counts towards giving up on a run that no worker can do.
      if (stop.requested()) hand_back(lease);
    }
  }

  void hand_back(const Lease& lease) {
    try {
      store_.write([&](Transaction& tx) { release_lease(tx, lease); });
    } catch (const std::exception& failure) {
      log_.warning("run.not_released", {{"run", lease.run}, {"cause", failure.what()}});
    }
  }

  Store& store_;
  Log& log_;
  Machine machine_;
  std::string name_;
  std::mutex polling_;
};

Worker::Worker(Store& store, Options options, Log& log) {
  // Even a server with no workers of its own may share its user with some.
  os::forbid_inspection();
  if (options.workers != 0)
    self_ = std::make_unique<Implementation>(store, std::move(options), log);
}

Worker::~Worker() = default;

void Worker::run(const Cancellation& stop) {
  if (self_) self_->run(stop);
}

}  // namespace loam::server::worker

#include "server/worker/run/tenure.h"

#include <algorithm>
#include <thread>
#include <utility>

#include "server/store/blobs.h"
#include "server/worker/run/failure.h"

namespace loam::server::worker {
namespace {

constexpr std::chrono::milliseconds log_interval{200};
/// Also how soon a cancellation is noticed.
constexpr std::chrono::milliseconds longest_renewal_interval{1000};
constexpr std::chrono::minutes recovery_time{15};

Clock::time_point deadline_after(Clock::time_point asked_at, const Options& options) {
  return asked_at + options.lease * 4 / 5;
}

}  // namespace

Tenure::Tenure(Store& store, Lease lease, Clock::time_point asked_at, const Options& options,
               const Cancellation& shutdown, RunLog& log)
    : store_(store),
      lease_(std::move(lease)),
      options_(options),
      log_(log),
      deadline_(deadline_after(asked_at, options)),
      time_limit_(asked_at + options.run_timeout),
      on_shutdown_(shutdown, [this] { shutdown_time_ = Clock::now(); }) {
  renewer_.emplace([this] { keep_alive(); });
}

Tenure::~Tenure() { stop_renewing(); }

void Tenure::stop_renewing() {
  ended_.request();
  renewer_.reset();
}

void Tenure::enter(Phase phase) {
  if (phase == Phase::recovering) time_limit_ = Clock::now() + recovery_time;
  phase_ = phase;
}

bool Tenure::is_lost() const {
  // The guard may have killed the run by now, so a late renewal must not bring it back.
  if (Clock::now() >= deadline()) lost_ = true;
  return lost_;
}

bool Tenure::is_shut_down() const {
  const std::chrono::milliseconds allowed =
      phase_ == Phase::planning ? std::chrono::milliseconds() : options_.grace;
  return Clock::now() - allowed >= shutdown_time_.load();
}

bool Tenure::should_interrupt() const {
  return (cancelled_ && phase_ != Phase::recovering) || Clock::now() >= time_limit_.load() ||
         is_shut_down();
}

void Tenure::check() const {
  if (is_lost()) throw Abandoned("the lease ran out");
  if (cancelled_ && phase_ != Phase::recovering) throw RunFailure("Cancelled.", cancelled_error);
  if (Clock::now() >= time_limit_.load()) {
    throw RunFailure("The run was stopped at its time limit, which -run-timeout sets.",
                     timeout_error);
  }
  if (!is_shut_down()) return;
  if (phase_ != Phase::applying) throw Abandoned("the worker is shutting down");
  throw RunFailure("The apply was interrupted, as its worker was shut down.", shutdown_error);
}

void Tenure::persist(const std::function<void()>& transact) {
  while (!is_lost()) {
    try {
      return transact();
    } catch (const LeaseLost&) {
      lost_ = true;
    } catch (const DatabaseError&) {
      std::this_thread::sleep_for(log_interval);
    }
  }
  throw Abandoned("the lease ran out");
}

void Tenure::read(const Work& work) {
  persist([&] { store_.read(work); });
}

void Tenure::write(const Work& work) {
  persist([&] {
    store_.write([&](Transaction& tx) {
      require_lease(tx, lease_);
      work(tx);
    });
  });
}

void Tenure::finish(const Work& work) {
  stop_renewing();
  unstored_log_ += log_.take();
  write([&](Transaction& tx) {
    if (!unstored_log_.empty()) append_to_stream(tx, lease_.run, log_stream, unstored_log_);
    work(tx);
  });
}

void Tenure::renew() {
  const Clock::time_point asked_at = Clock::now();
  cancelled_ = store_.write([&](Transaction& tx) {
    const bool cancelled = renew_lease(tx, lease_, options_.lease);
    if (!unstored_log_.empty()) append_to_stream(tx, lease_.run, log_stream, unstored_log_);
    return cancelled;
  });
  unstored_log_.clear();
  if (!is_lost()) deadline_ = deadline_after(asked_at, options_);
}

void Tenure::keep_alive() {
  const auto interval = std::min(options_.lease / 5, longest_renewal_interval);
  Clock::time_point due = Clock::now() + interval;
  while (ended_.sleep_for(log_interval) && !is_lost()) {
    unstored_log_ += log_.take();
    if (unstored_log_.empty() && Clock::now() < due) continue;
    try {
      renew();
      due = Clock::now() + interval;
    } catch (const LeaseLost&) {
      lost_ = true;
    } catch (const std::runtime_error&) {
      continue;  // The deadline ends the run unless the database is back in time.
    }
  }
}

}  // namespace loam::server::worker

#pragma once

#include <chrono>
#include <condition_variable>
#include <cstdint>
#include <functional>
#include <mutex>
#include <optional>
#include <vector>

#include "base/thread.h"
#include "state/state.h"

namespace loam::backend {

/// Stores the newest state of an apply in the background, one write at a time. It rests for
/// several times as long as a write took, so its share of the run does not grow with the state.
class Snapshots {
 public:
  /// `store` gets each snapshot with the next serial. If it throws, it is tried again later.
  Snapshots(state::State start, std::chrono::milliseconds interval,
            std::function<void(const state::State&)> store);
  Snapshots(const Snapshots&) = delete;
  Snapshots& operator=(const Snapshots&) = delete;
  ~Snapshots() { stop(); }

  /// Thread-safe.
  void note(const address::Instance& address, const address::ProviderConfig& provider,
            const state::Instance& instance);
  /// Waits for a write that is under way, and gives the last serial that was used.
  std::uint64_t stop();

 private:
  struct Change {
    address::Instance address;
    address::ProviderConfig provider;
    state::Instance instance;
  };

  void run();
  bool try_store();

  state::State state_;  // The thread's own, so that noting a change never waits for a write.
  std::chrono::milliseconds interval_;
  std::function<void(const state::State&)> store_;

  std::mutex mutex_;  // Guards the next two.
  std::vector<Change> changes_;
  bool stopping_ = false;
  std::condition_variable wake_;

  std::optional<Thread> thread_;
};

}  // namespace loam::backend

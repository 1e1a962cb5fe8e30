#pragma once

#include <chrono>
#include <condition_variable>
#include <cstdint>
#include <functional>
#include <map>
#include <mutex>

namespace loam {

/// A request to stop, made once by one thread and seen by many. Thread-safe.
class Cancellation {
 public:
  /// Runs `react` on cancellation, or at once if that has happened. Once the subscription is
  /// destroyed, `react` is not running and never will.
  class Subscription {
   public:
    Subscription(const Cancellation& source, std::function<void()> react);
    Subscription(const Subscription&) = delete;
    Subscription& operator=(const Subscription&) = delete;
    ~Subscription();

   private:
    const Cancellation& source_;
    std::uint64_t id_ = 0;
  };

  void request();
  [[nodiscard]] bool requested() const;
  /// False if the sleep was cut short.
  [[nodiscard]] bool sleep_for(std::chrono::milliseconds time) const;

 private:
  mutable std::mutex reacting_;  // Held while reactions run; guards the next two.
  mutable std::map<std::uint64_t, std::function<void()>> reactions_;
  mutable std::uint64_t next_id_ = 0;

  mutable std::mutex mutex_;  // Guards the rest.
  mutable std::condition_variable changed_;
  bool requested_ = false;
};

}  // namespace loam

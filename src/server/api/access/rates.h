#pragma once

#include <chrono>
#include <cstddef>
#include <mutex>
#include <string>
#include <unordered_map>

namespace loam::server::api {

/// Lets each key have `burst` events at once, and `per_second` in the long run. Thread-safe.
class RateLimit {
 public:
  using Clock = std::chrono::steady_clock;

  /// A rate of zero is no limit.
  RateLimit(double per_second, double burst) : per_second_(per_second), burst_(burst) {}

  /// False, and nothing is counted, if the key is over its limit.
  [[nodiscard]] bool take(const std::string& key, Clock::time_point now = Clock::now());
  [[nodiscard]] bool is_spent(const std::string& key, Clock::time_point now = Clock::now());

 private:
  struct Bucket {
    double left;
    Clock::time_point time;
  };

  [[nodiscard]] double left_in(const Bucket& bucket, Clock::time_point now) const;

  const double per_second_;
  const double burst_;
  std::mutex mutex_;  // Guards the rest.
  std::unordered_map<std::string, Bucket> buckets_;
  std::size_t next_sweep_ = 0;  // The size at which full buckets are dropped.
};

}  // namespace loam::server::api

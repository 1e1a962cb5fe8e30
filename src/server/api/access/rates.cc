#include "server/api/access/rates.h"

#include <algorithm>

namespace loam::server::api {

double RateLimit::left_in(const Bucket& bucket, Clock::time_point now) const {
  const std::chrono::duration<double> passed = now - bucket.time;
  return std::min(burst_, bucket.left + passed.count() * per_second_);
}

bool RateLimit::take(const std::string& key, Clock::time_point now) {
  if (per_second_ == 0) return true;
  const std::lock_guard lock(mutex_);
  if (buckets_.size() >= next_sweep_) {
    std::erase_if(buckets_,
                  [&](const auto& entry) { return left_in(entry.second, now) >= burst_; });
    next_sweep_ = 2 * buckets_.size() + 1000;
  }
  Bucket& bucket = buckets_.try_emplace(key, Bucket{burst_, now}).first->second;
  const double left = left_in(bucket, now);
  if (left < 1) return false;
  bucket = {left - 1, now};
  return true;
}

bool RateLimit::is_spent(const std::string& key, Clock::time_point now) {
  const std::lock_guard lock(mutex_);
  const auto found = buckets_.find(key);
  return found != buckets_.end() && left_in(found->second, now) < 1;
}

}  // namespace loam::server::api

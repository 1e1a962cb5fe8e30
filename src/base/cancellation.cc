#include "base/cancellation.h"

#include <utility>

namespace loam {

Cancellation::Subscription::Subscription(const Cancellation& source, std::function<void()> react)
    : source_(source) {
  {
    const std::lock_guard lock(source_.reacting_);
    if (!source_.requested()) {
      id_ = ++source_.next_id_;
      source_.reactions_.emplace(id_, std::move(react));
      return;
    }
  }
  react();
}

Cancellation::Subscription::~Subscription() {
  const std::lock_guard lock(source_.reacting_);
  source_.reactions_.erase(id_);
}

void Cancellation::request() {
  const std::lock_guard reacting(reacting_);
  {
    const std::lock_guard lock(mutex_);
    if (std::exchange(requested_, true)) return;
    changed_.notify_all();
  }
  for (const auto& [id, react] : reactions_) react();
}

bool Cancellation::requested() const {
  const std::lock_guard lock(mutex_);
  return requested_;
}

bool Cancellation::sleep_for(std::chrono::milliseconds time) const {
  std::unique_lock lock(mutex_);
  return !changed_.wait_for(lock, time, [this] { return requested_; });
}

}  // namespace loam

#pragma once

#include <mutex>
#include <optional>

#include "value/value.h"

namespace loam::hcl {

/// The last result of one splat. Every instance that evaluates `element(a[*].id, count.index)`
/// splats the same list, which would otherwise take quadratic time. Thread-safe.
class SplatMemo {
 public:
  /// Below this size, working the result out again is as quick as the lock.
  static constexpr std::size_t worthwhile_size = 16;

  [[nodiscard]] std::optional<Value> recall(const Value& source) const {
    const std::lock_guard lock(mutex_);
    // `source_` keeps its elements alive, so the same address means the same elements.
    const bool same = source_.elements().data() == source.elements().data() &&
                      source_.type() == source.type() && source_.marks() == source.marks();
    return same ? std::optional(result_) : std::nullopt;
  }

  void keep(const Value& source, const Value& result) {
    const std::lock_guard lock(mutex_);
    source_ = source;
    result_ = result;
  }

 private:
  mutable std::mutex mutex_;  // Guards the rest.
  Value source_;
  Value result_;
};

}  // namespace loam::hcl

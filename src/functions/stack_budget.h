#pragma once

#include <cstdint>

namespace loam::functions {

/// Bounds a recursion that evaluates an expression at each level. Counting the levels is not
/// enough there, because each expression may be as deep as the parser allows.
class StackBudget {
 public:
  /// Measures from the caller's frame.
  void start() { start_ = position(); }
  [[nodiscard]] bool is_spent() const {
    const std::uintptr_t here = position();
    return here < start_ && start_ - here > most_bytes;
  }

 private:
  // Two such recursions, one inside the other, fit the stack of a `Thread`.
  static constexpr std::uintptr_t most_bytes = std::uintptr_t{5} << 20;

  static std::uintptr_t position() {
    return reinterpret_cast<std::uintptr_t>(__builtin_frame_address(0));
  }

  std::uintptr_t start_ = 0;
};

}  // namespace loam::functions

#pragma once

#include <pthread.h>

#include <cstddef>
#include <functional>

namespace loam {

/// A thread whose stack fits the deepest nesting that the parsers allow. Joins when destroyed.
class Thread {
 public:
  explicit Thread(std::function<void()> body);
  Thread(const Thread&) = delete;
  Thread& operator=(const Thread&) = delete;
  ~Thread();

 private:
  std::function<void()> body_;
  pthread_t handle_{};
};

[[nodiscard]] std::size_t core_count();

/// Calls `body(0)` to `body(count - 1)` on all cores, and rethrows the first exception.
void parallel_for(std::size_t count, const std::function<void(std::size_t)>& body);

}  // namespace loam

#pragma once

#include <cstdint>
#include <vector>

namespace loam::engine {

using TaskId = std::uint32_t;

/// Which task waits for which. Knows nothing of what the tasks do.
class TaskGraph {
 public:
  explicit TaskGraph(std::size_t tasks = 0) : waits_(tasks) {}

  TaskId add();
  void order(TaskId first, TaskId then) { waits_[then].push_back(first); }
  void unorder(TaskId first, TaskId then) { std::erase(waits_[then], first); }

  [[nodiscard]] std::size_t size() const { return waits_.size(); }
  [[nodiscard]] const std::vector<TaskId>& waits_of(TaskId task) const { return waits_[task]; }

  /// Each task after those that it waits for. The graph must be free of cycles.
  [[nodiscard]] std::vector<TaskId> sorted() const;
  /// Tasks of which each waits for the next, and the last for the first. Empty if there are none.
  [[nodiscard]] std::vector<TaskId> find_cycle() const;
  /// Adds to `chosen` all that its members wait for, directly or not.
  void include_awaited(std::vector<bool>& chosen) const;

 private:
  /// Depth first, without recursion. Stops at the first cycle and returns it.
  std::vector<TaskId> search(std::vector<TaskId>& finished) const;

  std::vector<std::vector<TaskId>> waits_;
};

}  // namespace loam::engine

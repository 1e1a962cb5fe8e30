#include "engine/schedule/task_graph.h"

#include <algorithm>

namespace loam::engine {

TaskId TaskGraph::add() {
  waits_.emplace_back();
  return static_cast<TaskId>(waits_.size() - 1);
}

std::vector<TaskId> TaskGraph::search(std::vector<TaskId>& finished) const {
  enum class Visit : std::uint8_t { fresh, open, done };
  std::vector<Visit> visits(size(), Visit::fresh);
  std::vector<std::uint32_t> next_wait(size(), 0);
  std::vector<TaskId> path;
  for (TaskId start = 0; start < size(); ++start) {
    if (visits[start] == Visit::fresh) path.push_back(start);
    while (!path.empty()) {
      const TaskId task = path.back();
      visits[task] = Visit::open;
      if (next_wait[task] == waits_[task].size()) {
        visits[task] = Visit::done;
        finished.push_back(task);
        path.pop_back();
        continue;
      }
      const TaskId awaited = waits_[task][next_wait[task]++];
      if (visits[awaited] == Visit::open) {
        return {std::find(path.begin(), path.end(), awaited), path.end()};
      }
      if (visits[awaited] == Visit::fresh) path.push_back(awaited);
    }
  }
  return {};
}

std::vector<TaskId> TaskGraph::sorted() const {
  std::vector<TaskId> finished;
  search(finished);
  return finished;
}

std::vector<TaskId> TaskGraph::find_cycle() const {
  std::vector<TaskId> finished;
  return search(finished);
}

void TaskGraph::include_awaited(std::vector<bool>& chosen) const {
  std::vector<TaskId> pending;
  for (TaskId task = 0; task < size(); ++task) {
    if (chosen[task]) pending.push_back(task);
  }
  while (!pending.empty()) {
    const TaskId task = pending.back();
    pending.pop_back();
    for (const TaskId awaited : waits_[task]) {
      if (!chosen[awaited]) pending.push_back(awaited);
      chosen[awaited] = true;
    }
  }
}

}  // namespace loam::engine

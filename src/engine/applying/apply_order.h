#pragma once

#include <string>
#include <vector>

#include "engine/analysis/program.h"
#include "plan/plan.h"

namespace loam::engine {

/// One step of an apply. A replacement is two.
struct Operation {
  const plan::Change* change = nullptr;
  const Node* node = nullptr;  // Null if the object has no resource block.
  NodeId provider = 0;
  bool removes = false;  // It destroys or forgets an object; else it writes or reads one.
  /// The key of the deposed object: the one to destroy, or that a replacement sets aside.
  std::string deposed;
};

/// The tasks of an apply: first the program's nodes, then the operations, then barriers.
/// A resource's node only works out its instances.
struct ApplyOrder {
  TaskGraph graph;
  std::vector<Operation> operations;
  std::vector<bool> needed;  // By task. A node that nothing needs is only a barrier.
};

/// The plan must outlive the result. The graph has no cycle if `check_apply_order` passed.
[[nodiscard]] ApplyOrder order_apply(const Program& program, const plan::Plan& plan);

/// Reports a cycle, so that it is found while planning.
void check_apply_order(const Program& program, const plan::Plan& plan, Diagnostics& diagnostics);

/// For messages and pictures; empty for a barrier.
[[nodiscard]] std::string task_name(const Program& program, const ApplyOrder& order, TaskId task);

}  // namespace loam::engine

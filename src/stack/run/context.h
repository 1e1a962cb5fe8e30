#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <set>
#include <string>

#include "stack/run/host.h"
#include "stack/tree/tree.h"

namespace loam::stack {

/// What is known of a unit so far.
struct UnitState {
  /// Guards the rest, and the unit's working copy. A unit takes those of its dependencies while it
  /// holds its own, and never the other way round.
  std::mutex mutex;
  std::optional<Value> stored;  // The outputs in its state, once they have been read.
  Diagnostics stored_problems;
  std::optional<Value> planned;          // The outputs that its plan in this run would give.
  std::set<std::string> secret_outputs;  // Those that its plan computes from secret inputs.
  std::shared_ptr<const plan::Plan> approved;
};

struct RunContext {
  RunContext(Session& shared, const Tree& units, Host& program)
      : session(shared), tree(units), host(program) {
    for (const Unit* unit : tree.order()) states.try_emplace(unit);
  }

  Session& session;
  const Tree& tree;
  Host& host;
  std::map<const Unit*, UnitState> states;
};

}  // namespace loam::stack

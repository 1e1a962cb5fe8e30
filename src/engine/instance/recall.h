#pragma once

#include "engine/run/run.h"

namespace loam::engine {

/// Runs a node where nothing is planned or changed: resources have the values of `state`.
[[nodiscard]] Parts recall_node(Run& run, const Node& node, const state::State& state,
                                Diagnostics& diagnostics);

/// Adds the problems that analysis left in a node, and says whether it can be run.
bool report_static_problems(const Node& node, Diagnostics& diagnostics);

}  // namespace loam::engine

#pragma once

#include "engine/run/run.h"

namespace loam::engine {

/// Runs the node of a variable, local, output, module call or check, in every instance of its
/// module. These mean the same in every phase.
void evaluate_node(Run& run, const Node& node, Diagnostics& diagnostics);

}  // namespace loam::engine

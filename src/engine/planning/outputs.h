#pragma once

#include <vector>

#include "engine/run/run.h"

namespace loam::engine {

/// Keeps a root output's value in a state; a null one is not kept.
void store_output(const config::Output& output, const Value& value, state::State& state);

/// Compares the root outputs that were evaluated with the stored ones, and gives the plan's prior
/// state those that are known already.
void plan_outputs(Run& run, const std::vector<bool>& evaluated, bool is_partial, plan::Plan& plan);

}  // namespace loam::engine

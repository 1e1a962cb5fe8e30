#pragma once

#include <vector>

#include "engine/run/run.h"

namespace loam::engine {

/// The attributes that the plan's changes are computed from, through locals, variables, outputs
/// and other resources. Views show drift only where it touches one of them. `evaluated` is by node.
[[nodiscard]] std::vector<plan::RelevantAttribute> relevant_attributes(
    Run& run, const std::vector<bool>& evaluated, const plan::Plan& plan);

}  // namespace loam::engine

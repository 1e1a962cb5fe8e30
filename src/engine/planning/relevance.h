#pragma once

#include <vector>

#include "engine/analysis/program.h"
#include "plan/plan.h"

namespace loam::engine {

/// The attributes that the plan's changes are computed from, through locals, variables, outputs
/// and other resources. Views show drift only where it touches one of them.
[[nodiscard]] std::vector<plan::RelevantAttribute> relevant_attributes(const Program& program,
                                                                       const plan::Plan& plan);

}  // namespace loam::engine

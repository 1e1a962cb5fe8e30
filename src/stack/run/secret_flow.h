#pragma once

#include "config/config.h"
#include "plan/plan.h"

namespace loam::stack {

/// Follows the sensitive parts of a unit's inputs through its modules, and notes in the plan which
/// attributes and outputs are computed from them. It reads the expressions without evaluating them,
/// so it may name too much. Does nothing if the module declares all those variables sensitive.
void note_secret_flow(const Value& inputs, const config::Config& root, plan::Plan& plan);

}  // namespace loam::stack

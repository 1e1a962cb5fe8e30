#pragma once

#include "stack/run/context.h"

namespace loam::stack {

/// The outputs in a unit's state: straight from its backend where `remote_state` says enough, and
/// else by way of its working copy. Unknown after an error, which points at `range`. The caller
/// holds the unit's mutex.
[[nodiscard]] Value read_stored_outputs(RunContext& context, const Unit& unit, const Range& range,
                                        Diagnostics& diagnostics);

}  // namespace loam::stack

#pragma once

#include "stack/config/reading.h"

// A dependency that is disabled or skips its outputs has only its `mock_outputs`. They often serve
// just to let the branch of a condition that is not taken be evaluated.
namespace loam::stack {

/// Whether the unit's settings would be less known without the mocks of this `dependency` block.
[[nodiscard]] bool rests_on_mocks(Session& session, const ReadRequest& request,
                                  const Section& dependency);

/// For a command that needs real values.
void refuse_mocks(const Section& dependency, Diagnostics& diagnostics);

}  // namespace loam::stack

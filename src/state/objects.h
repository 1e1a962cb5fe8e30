#pragma once

#include <string>

#include "state/state.h"

namespace loam::state {

/// The current object of an instance, or the deposed one of a key. Null if there is none.
[[nodiscard]] ObjectPtr find_object(const State& state, const address::Instance& address,
                                    const std::string& deposed);

}  // namespace loam::state

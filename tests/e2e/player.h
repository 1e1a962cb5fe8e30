#pragma once

#include <string>

#include "e2e/case.h"

namespace loam::e2e {

/// Plays a case, and fails the current test at the first line that does not hold. `protocol` is
/// empty for a case that uses no provider.
void play(const Case& script, const std::string& protocol);

}  // namespace loam::e2e

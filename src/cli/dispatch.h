#pragma once

#include <string>
#include <vector>

#include "cli/invocation.h"

namespace loam::cli {

/// Finds the command that `words` name, parses its flags and runs it. Gives the exit status.
[[nodiscard]] int dispatch(Invocation& invocation, std::vector<std::string> words);

}  // namespace loam::cli

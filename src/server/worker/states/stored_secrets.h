#pragma once

#include <string>

namespace loam::server::worker {

/// The text of a state's sensitive attributes, such as a password that a provider made up, line by
/// line. Short lines are left out. Empty for a state that cannot be read, as one that is encrypted.
[[nodiscard]] std::string secret_lines_of(std::string bytes);

}  // namespace loam::server::worker

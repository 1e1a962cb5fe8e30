#pragma once

#include <string>

namespace loam {

/// The time now, to the second, in UTC as RFC 3339 writes it.
[[nodiscard]] std::string current_timestamp();

}  // namespace loam

#pragma once

#include <string>

namespace loam {

/// The time now, in UTC as RFC 3339 writes it, with up to nine digits after the seconds.
[[nodiscard]] std::string current_timestamp(int fraction_digits = 0);

}  // namespace loam

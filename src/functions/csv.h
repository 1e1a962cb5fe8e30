#pragma once

#include <string_view>

#include "value/value.h"

namespace loam::functions {

/// RFC 4180 with a header line, as a list of objects of strings. Throws `CallError`.
[[nodiscard]] Value decode_csv(std::string_view text);

}  // namespace loam::functions

#pragma once

#include <cstddef>

#include "value/value.h"

namespace loam {

/// How large a value is when written out, in constant time: its members at all depths, a shared
/// one as often as it occurs, and one more for each 64 bytes of text. Sharing lets a few lines of
/// configuration describe a value that no memory could hold in full.
[[nodiscard]] std::size_t count_parts(const Value& value);

}  // namespace loam

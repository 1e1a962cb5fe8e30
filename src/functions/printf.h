#pragma once

#include <string>
#include <string_view>

#include "functions/declaration.h"

namespace loam::functions {

/// Fills in the `%` verbs of `format` from wholly known, unmarked values. Throws `CallError`,
/// where argument 0 is the format and the values follow.
[[nodiscard]] std::string format_values(std::string_view format, Arguments values);

/// Plain JSON. Throws `CallError` for an infinite number.
[[nodiscard]] std::string json_text(const Value& value);

}  // namespace loam::functions

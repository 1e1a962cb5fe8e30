#pragma once

#include <string>
#include <string_view>

#include "value/path.h"

// The plugin protocol's encoding. It keeps unknowns and their refinements, but not marks.
namespace loam {

/// `value` must conform to `type`; throws `std::invalid_argument` otherwise.
[[nodiscard]] std::string value_to_msgpack(const Value& value, Type type);
ValueResult value_from_msgpack(std::string_view bytes, Type type);

}  // namespace loam

#pragma once

#include <string>

#include "value/value.h"

// Known values in native syntax, laid out as `fmt` would. Marks are not looked at.
namespace loam::hcl {

[[nodiscard]] std::string write_literal(const Value& value);

/// One `key = value` line for each member of a map or object.
[[nodiscard]] std::string write_assignments(const Value& keyed);

}  // namespace loam::hcl

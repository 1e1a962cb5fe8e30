#pragma once

#include <cstdint>
#include <string>

#include "value/value.h"

// Known values in native syntax, laid out as `fmt` would. Marks are not looked at.
namespace loam::hcl {

/// An object whose first key is a bare `for` reads as a loop. OpenTofu's functions write it so.
enum class ForKey : std::uint8_t { quoted, bare };

[[nodiscard]] std::string write_literal(const Value& value, ForKey for_key = ForKey::quoted);

/// One `key = value` line for each member of a map or object.
[[nodiscard]] std::string write_assignments(const Value& keyed, ForKey for_key = ForKey::quoted);

}  // namespace loam::hcl

#pragma once

#include <string>
#include <string_view>

#include "value/value.h"

// OpenTofu's YAML, a mix of versions 1.1 and 1.2. Both throw `CallError`.
namespace loam::functions {

/// Exactly one document. Sequences become tuples, and mappings objects.
[[nodiscard]] Value decode_yaml(std::string_view text);
/// `value` must be wholly known.
[[nodiscard]] std::string encode_yaml(const Value& value);

}  // namespace loam::functions

#pragma once

#include <span>
#include <vector>

#include "hcl/function.h"

// `encode_tfvars`, `decode_tfvars` and `encode_expr`.
namespace loam::builtin {

[[nodiscard]] std::vector<hcl::Function> function_signatures();

/// Throws `hcl::CallError`.
[[nodiscard]] Value call_function(std::string_view name, std::span<const Value> arguments);

}  // namespace loam::builtin

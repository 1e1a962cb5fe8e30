#pragma once

#include <string_view>

namespace loam {

inline constexpr std::string_view loam_version = "0.1.0";
/// The OpenTofu release whose behaviour Loam has: `terraform_version` and `required_version`.
inline constexpr std::string_view compatible_version = "1.11.5";

}  // namespace loam

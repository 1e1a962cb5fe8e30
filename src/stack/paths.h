#pragma once

#include <string>
#include <string_view>

#include "base/paths.h"

// Paths are absolute and clean, unless a function says otherwise.
namespace loam::stack {

inline constexpr std::string_view cache_folder = ".terragrunt-cache";
inline constexpr std::string_view stack_folder = ".terragrunt-stack";
inline constexpr std::string_view stack_file = "terragrunt.stack.hcl";
inline constexpr std::string_view values_file = "terragrunt.values.hcl";

/// The `terragrunt.hcl` or its JSON twin in a folder. Empty if there is neither.
[[nodiscard]] std::string unit_file_in(const std::string& directory);

/// The top of the Git work tree around a folder. Empty if there is none.
[[nodiscard]] std::string repository_root(const std::string& directory);

/// Of any text. `*` and `?` stay within a folder, `**` does not, and `[a-z]` and `{a,b}` choose.
[[nodiscard]] bool matches_glob(std::string_view pattern, std::string_view text);
/// Whether the engine reads a file of this name as part of a module.
[[nodiscard]] bool is_module_file(std::string_view name);

}  // namespace loam::stack

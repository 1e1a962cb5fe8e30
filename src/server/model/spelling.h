#pragma once

#include <string_view>

namespace loam::server {

/// Whether `given` names the field or parameter `camel_case`. Google's APIs also take snake case:
/// "git_source" for "gitSource".
[[nodiscard]] bool is_spelling_of(std::string_view given, std::string_view camel_case);

}  // namespace loam::server

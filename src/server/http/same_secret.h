#pragma once

#include <string_view>

namespace loam::server::http {

/// Takes a time that tells nothing of where the two differ.
[[nodiscard]] bool is_same_secret(std::string_view given, std::string_view expected);

}  // namespace loam::server::http

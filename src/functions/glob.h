#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace loam::functions {

/// The regular files that match a clean `pattern`, as absolute paths, perhaps with repeats. A
/// relative pattern starts in `base`. It may hold `*`, `?`, `[a-z]`, `[!a]`, `{a,b}`, and `**` as a
/// whole segment. Throws `CallError`.
[[nodiscard]] std::vector<std::string> find_files(const std::string& base,
                                                  std::string_view pattern);

}  // namespace loam::functions

#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace loam {

/// What a symbolic link holds. Empty if the path is no symbolic link.
[[nodiscard]] std::string link_target(const std::string& path);

/// Where `path`, taken from the folder `root`, leads once its links and `..` are followed, again
/// as a path from `root`. Nothing if the way leaves `root` at any step, or its links never end.
/// The path need not exist.
[[nodiscard]] std::optional<std::string> resolve_beneath(const std::string& root,
                                                         std::string_view path);

/// `resolve_path` for a path that the user gave: a `..` after a symbolic link leads to the parent
/// of the link's target, as it does in their shell.
[[nodiscard]] std::string resolve_given_path(std::string_view base, std::string_view path);

}  // namespace loam

#pragma once

#include <compare>
#include <string>
#include <string_view>

// The names and versions of Go modules, as the Go modules reference defines them.
namespace loam::upgrade::go {

/// A release of a module, or with no version a folder that holds one.
struct ModuleId {
  std::string path;
  std::string version;

  [[nodiscard]] bool is_folder() const { return version.empty(); }
  [[nodiscard]] std::string text() const { return is_folder() ? path : path + " " + version; }
  friend auto operator<=>(const ModuleId&, const ModuleId&) = default;
};

/// `v1.2.3`, with an optional prerelease and `+incompatible`. Pseudo-versions are prereleases.
[[nodiscard]] bool is_version(std::string_view text);
[[nodiscard]] bool is_prerelease(std::string_view version);
/// What is no version comes before all that are.
[[nodiscard]] bool is_older(std::string_view a, std::string_view b);

/// For the `go` line, where `1.21` < `1.21rc1` < `1.21.0`.
[[nodiscard]] bool is_go_release(std::string_view text);
[[nodiscard]] bool is_older_go(std::string_view a, std::string_view b);

/// Whether it can be part of a proxy's URL or of a file name without leading elsewhere.
[[nodiscard]] bool is_module_path(std::string_view path);
/// With each capital as `!` and the small letter, for file systems that ignore case.
[[nodiscard]] std::string escape_case(std::string_view text);

}  // namespace loam::upgrade::go

#pragma once

#include <string>
#include <string_view>

namespace loam::install {

#if defined(__aarch64__)
inline constexpr std::string_view this_platform = "linux_arm64";
#else
inline constexpr std::string_view this_platform = "linux_amd64";
#endif

/// Where one root module and what is installed for it lie. Both paths are absolute.
struct Layout {
  std::string directory;
  std::string data_directory;  // `.terraform`, or what `TF_DATA_DIR` names.

  [[nodiscard]] std::string providers() const { return data_directory + "/providers"; }
  [[nodiscard]] std::string modules() const { return data_directory + "/modules"; }
  /// An absolute path without the root module's in front, if it lies below that.
  [[nodiscard]] std::string relative(const std::string& path) const {
    return path.starts_with(directory + "/") ? path.substr(directory.size() + 1) : path;
  }
};

}  // namespace loam::install

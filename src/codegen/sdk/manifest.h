#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "codegen/settings.h"

namespace loam::codegen {

inline constexpr std::string_view manifest_file = "loam-sdk.json";

/// What an SDK was generated from, and which files are its own.
struct Manifest {
  std::string language;
  std::string generator;  // Loam's version.
  std::string root;       // The way from the SDK to the root module.
  std::string import_path;
  std::vector<std::string> only;
  std::vector<ModuleSource> modules;
  std::map<std::string, std::string> providers;  // Versions by source.
  std::map<std::string, std::string> files;      // `file_digest` by path.
  friend bool operator==(const Manifest&, const Manifest&) = default;
};

[[nodiscard]] std::string file_digest(std::string_view text);
[[nodiscard]] std::string manifest_text(const Manifest& manifest);

/// The manifest of the SDK in `folder`, which is relative to `root`. Nothing if there is none, or
/// after adding an error.
[[nodiscard]] std::optional<Manifest> load_manifest(const std::string& root,
                                                    const std::string& folder,
                                                    Diagnostics& diagnostics);

}  // namespace loam::codegen

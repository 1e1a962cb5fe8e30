#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/diagnostic.h"

// `loam.hcl`: what a root module asks of Loam beyond its configuration.
namespace loam::codegen {

inline constexpr std::string_view settings_file = "loam.hcl";
inline constexpr std::string_view default_sdk_directory = "sdk";

/// A module to generate a type for, as a `module` block would name it.
struct ModuleSource {
  std::string name;
  std::string source;
  std::string version;
  friend bool operator==(const ModuleSource&, const ModuleSource&) = default;
};

struct SdkSettings {
  std::string language;
  std::string directory;  // Clean, and relative to the root module.
  std::vector<std::string> only;
  std::vector<ModuleSource> modules;  // Sorted by name.
  Range range;                        // Nowhere unless `loam.hcl` names it.
};

struct Settings {
  SourcePtr source;                  // Null if there is no file. Keeps the ranges alive.
  std::vector<std::string> command;  // Empty if there is no program.
  Range command_range;
  std::vector<SdkSettings> sdks;
};

/// Empty if the directory has no `loam.hcl`. Nothing after adding an error.
[[nodiscard]] std::optional<Settings> load_settings(const std::string& directory,
                                                    Diagnostics& diagnostics);

/// Puts the folder and the modules in their normal form. False after adding an error.
[[nodiscard]] bool normalize_sdk(SdkSettings& sdk, const std::string& root,
                                 Diagnostics& diagnostics);

}  // namespace loam::codegen

#pragma once

#include <optional>
#include <string>
#include <vector>

#include "codegen/language.h"
#include "codegen/sdk/manifest.h"
#include "project/project.h"

namespace loam::codegen {

/// An SDK as it should be, beside what its folder says of itself.
struct BuiltSdk {
  SdkSettings settings;
  std::string folder;  // Absolute.
  Files files;         // Without the manifest.
  Manifest manifest;
  std::optional<Manifest> earlier;

  /// The paths whose files differ or are missing, and those that it no longer has.
  std::vector<std::string> differing;
  std::vector<std::string> surplus;

  /// A release of Loam that generates the same files does not make an SDK stale.
  [[nodiscard]] bool is_current() const;
};

/// Generates in memory and compares with the disk, changing nothing. Nothing after adding an error.
[[nodiscard]] std::optional<std::vector<BuiltSdk>> build_sdks(project::Project& project,
                                                              const std::vector<SdkSettings>& sdks,
                                                              Diagnostics& diagnostics);

}  // namespace loam::codegen

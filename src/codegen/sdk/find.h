#pragma once

#include <string>
#include <vector>

#include "codegen/settings.h"

// Which SDKs a root module has. `root` is its absolute path.
namespace loam::codegen {

/// Those that `loam.hcl` names, then those whose manifests lie up to three folders down.
[[nodiscard]] std::vector<SdkSettings> find_sdks(const std::string& root, const Settings& settings,
                                                 Diagnostics& diagnostics);

/// The SDKs that a command line means. Each member of `request` that is empty was not given, and
/// stays as the SDK has it. A language or folder that no SDK has makes a new one.
[[nodiscard]] std::vector<SdkSettings> choose_sdks(const std::string& root,
                                                   const Settings& settings, SdkSettings request,
                                                   Diagnostics& diagnostics);

}  // namespace loam::codegen

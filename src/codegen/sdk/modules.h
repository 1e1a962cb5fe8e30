#pragma once

#include <vector>

#include "codegen/sdk/providers.h"

namespace loam::codegen {

/// A unit for each module that `sdk` names. One that is not local is fetched, or taken from the
/// module store. Incomplete after adding an error.
[[nodiscard]] std::vector<Unit> module_units(project::Project& project, LockedProviders& providers,
                                             const SdkSettings& sdk, Diagnostics& diagnostics);

}  // namespace loam::codegen

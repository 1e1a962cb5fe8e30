#pragma once

#include <string>

#include "upgrade/providers/root.h"

namespace loam::upgrade {

/// Fills in the moves of a loaded root module, for the provider that `name` means or, if that is
/// empty, for all. Gives a line for each provider that it has looked at.
[[nodiscard]] std::string choose_releases(Root& root, const std::string& name,
                                          const UpgradeOptions& options, Diagnostics& diagnostics);

}  // namespace loam::upgrade

#pragma once

#include "config/load.h"

namespace loam::config {

/// Loads any folder of `files` as a root module, as a test's `module` block asks. Paths still
/// start where `files` does. Provider names without a source or host mean what they do in `main`.
/// Never null, but incomplete after errors.
[[nodiscard]] std::unique_ptr<Config> load_folder(const Files& files, const std::string& directory,
                                                  EarlyContext context, const Locator& locate,
                                                  const Config& main, Diagnostics& diagnostics);

}  // namespace loam::config

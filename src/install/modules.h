#pragma once

#include "config/load.h"
#include "install/layout.h"

// `.terraform/modules/modules.json`, which records the source and folder of each module call.
namespace loam::install {

/// For a run: finds modules by the manifest, and refuses calls that are new or changed since
/// `init`.
[[nodiscard]] config::Locator installed_modules(const Layout& layout, Diagnostics& diagnostics);

/// For `init` and `get`: finds modules by their sources. Then call `save_manifest`.
[[nodiscard]] config::Locator module_installer(const Layout& layout);
void save_manifest(const Layout& layout, const config::Config& root);

}  // namespace loam::install

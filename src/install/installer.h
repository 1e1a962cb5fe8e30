#pragma once

#include <functional>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "config/requirements.h"
#include "install/cli_config.h"
#include "install/layout.h"
#include "lockfile/lockfile.h"

namespace loam::install {

struct InstallRequest {
  const Layout& layout;
  const CliConfig& cli_config;
  const config::Requirements& requirements;
  const lockfile::Locks& locks;
  bool upgrade = false;
  /// Chosen over newer releases for providers that have no lock, if the constraints allow them.
  std::map<address::Provider, std::string> last_used;
  std::set<address::Provider> unmanaged;  // Running already: `TF_REATTACH_PROVIDERS`.
  /// Hears what is done, a line at a time, in the order of the providers.
  std::function<void(const std::string&)> report;
};

/// Chooses, verifies and links or unpacks each required provider, several at once. Gives the new
/// locks, which must not be saved after an error.
[[nodiscard]] lockfile::Locks install_providers(const InstallRequest& request,
                                                Diagnostics& diagnostics);

/// The request's locks, with the versions of the required providers chosen and the checksums of
/// their packages for each platform added. Installs nothing.
[[nodiscard]] lockfile::Locks lock_providers(const InstallRequest& request,
                                             const std::vector<std::string>& platforms,
                                             Diagnostics& diagnostics);

/// Settings in which `folders` are the only source, as `-plugin-dir` and `-fs-mirror` ask.
[[nodiscard]] CliConfig only_from(const std::vector<std::string>& folders, CliConfig cli_config);

/// The folders of the last `-plugin-dir`, which later runs of `init` go on using.
[[nodiscard]] std::vector<std::string> recall_plugin_directories(const Layout& layout);
/// One empty name forgets them.
void remember_plugin_directories(const Layout& layout, const std::vector<std::string>& folders);

}  // namespace loam::install

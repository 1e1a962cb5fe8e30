#pragma once

#include <optional>
#include <vector>

#include "codegen/codegen.h"
#include "codegen/settings.h"

namespace loam::codegen {

/// Writes what differs, and removes the SDKs' own files that are no longer generated. Nothing after
/// adding an error, and then no file has changed.
[[nodiscard]] std::optional<std::vector<GeneratedSdk>> generate_sdks(
    project::Project& project, const std::vector<SdkSettings>& sdks, Diagnostics& diagnostics);

/// Adds an error for each SDK that `generate_sdks` would change.
void check_sdks(project::Project& project, const std::vector<SdkSettings>& sdks,
                Diagnostics& diagnostics);

/// Those that `loam.hcl` names and that have not been generated yet.
[[nodiscard]] std::vector<SdkSettings> missing_sdks(const std::string& root,
                                                    const Settings& settings);

/// Attaches itself to a project, so that an `init` before the program's first run installs every
/// locked provider and drops none: the modules that the program calls may need them.
class LockKeeper final : public project::Companion {
 public:
  LockKeeper(project::Project& project, Diagnostics& diagnostics) {
    if (const lockfile::Locks* locks = project.locks(diagnostics)) locks_ = *locks;
    project.attach(*this);
  }

  void load(const config::Config&, const config::Locator&, Diagnostics&) override {}
  void add_requirements(config::Requirements& requirements) const override {
    for (const auto& [provider, entry] : locks_) requirements.try_emplace(provider);
  }

 private:
  lockfile::Locks locks_;
};

}  // namespace loam::codegen

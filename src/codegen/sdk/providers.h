#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "codegen/model/model.h"
#include "codegen/settings.h"
#include "project/project.h"
#include "provider/plugin_factory.h"

namespace loam::codegen {

/// The providers of the lock file, and the built-in one, by the names that the root module gives
/// them. It needs neither the state nor the modules, and does not read `program.tf.json`.
class LockedProviders {
 public:
  /// Null after adding an error.
  static std::unique_ptr<LockedProviders> load(project::Project& project, Diagnostics& diagnostics);

  /// The types that `sdk.only` selects. Nothing after adding an error.
  [[nodiscard]] std::optional<std::vector<ProviderPackage>> packages(const SdkSettings& sdk,
                                                                     Diagnostics& diagnostics);
  /// Of a type of a provider that the root module declares. Empty if there is none.
  [[nodiscard]] schema::Schema declared_schema(const address::Provider& provider,
                                               const address::Resource& resource,
                                               Diagnostics& diagnostics);

 private:
  struct Entry {
    std::string name;
    address::Provider provider;
    std::string version;
    bool declared = false;
  };

  void name_providers(const config::Module& root, const lockfile::Locks& locks);
  [[nodiscard]] provider::ProviderSchemaPtr schema(const Entry& entry, Diagnostics& diagnostics);

  std::vector<Entry> entries_;             // Sorted by name.
  install::InstalledProviders installed_;  // Keeps their packages in the store.
  std::unique_ptr<provider::PluginFactory> plugins_;
};

}  // namespace loam::codegen

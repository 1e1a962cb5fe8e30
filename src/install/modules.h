#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>

#include "config/load.h"
#include "install/layout.h"

// `.terraform/modules/modules.json`, which records the source and folder of each module call.
namespace loam::install {

struct ModuleRecord {
  std::string source;
  std::string version;  // Only for a module from a registry.
  std::string directory;
};
using Manifest = std::map<std::string, ModuleRecord>;  // By `config::module_key`.

/// For a run: finds modules by the manifest, and refuses calls that are new or changed since
/// `init`.
[[nodiscard]] config::Locator installed_modules(const Layout& layout, Diagnostics& diagnostics);

/// For `init` and `get`: finds modules by their sources. Downloads nothing, but keeps what another
/// engine has downloaded for the same source, unless `upgrade` asks for a newer copy.
class ModuleInstaller {
 public:
  /// `report` hears of each module that is new here.
  ModuleInstaller(Layout layout, bool upgrade, std::function<void(const std::string&)> report);

  /// A `config::Locator`.
  std::optional<std::string> locate(const config::Config& child, Diagnostics& diagnostics);
  /// Writes the manifest, if it has changed. Also right after errors.
  void save() const;

 private:
  Layout layout_;
  bool upgrade_;
  std::function<void(const std::string&)> report_;
  Manifest manifest_;
  bool changed_ = false;
};

/// `init -from-module`: copies a folder, but for its hidden files, into an empty root module.
void copy_module(const Layout& layout, const std::string& source, Diagnostics& diagnostics);

}  // namespace loam::install

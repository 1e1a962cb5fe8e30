#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "config/module.h"

namespace loam::config {

/// One place in the module tree. Calls of one folder share their `Module`. Immutable once loaded.
struct Config {
  address::ModulePath path;
  const Config* parent = nullptr;
  const ModuleCall* call = nullptr;  // In the parent.
  std::shared_ptr<const Module> module;
  std::string source;     // As the call gives it.
  std::string version;    // The call's constraint.
  std::string directory;  // As `path.module` gives it: "." for the root.
  ByName<std::unique_ptr<Config>> children;
  std::string default_host;  // Of provider sources that name none.

  [[nodiscard]] const Config* descendant(const address::ModulePath& relative) const;
  /// The provider that a local name stands for here, declared or implied.
  [[nodiscard]] address::Provider provider_named(std::string_view local_name) const;
  /// The reverse; the provider's type if this module does not declare it.
  [[nodiscard]] std::string local_name_of(const address::Provider& provider) const;
};

}  // namespace loam::config

#pragma once

#include <string>

#include "stack/config/section.h"
#include "stack/session.h"

namespace loam::stack {

/// Where a module, or a unit of a stack, comes from.
struct Source {
  std::string package;  // All of it is copied. An absolute path, if it is local.
  std::string subfolder;
  std::string version;   // For a registry.
  std::string identity;  // Without version and subfolder, as Terragrunt names its copies.
  bool is_local = false;

  /// Relative paths start at `base`.
  static Source parse(const std::string& text, const std::string& base, const Options& options);
  /// What `terraform.source` and the options say for the unit in `directory`.
  static Source of_unit(const Section& settings, const std::string& directory,
                        const Options& options);

  /// What `--source-map` makes of it.
  [[nodiscard]] Source mapped(const Options& options) const;

  /// The package's folder, fetched if need be. Empty after an error, which points at `range`.
  [[nodiscard]] std::string folder(Session& session, const Role& role, const Range& range,
                                   Diagnostics& diagnostics) const;
};

/// Where the package is copied to for the unit in `directory`. Terragrunt uses the same folder, so
/// each finds a local state that the other left there.
[[nodiscard]] std::string copy_directory(const Source& source, const Section& settings,
                                         const std::string& directory, const Options& options);

}  // namespace loam::stack

#pragma once

#include <optional>
#include <string>
#include <vector>

#include "config/requirements.h"
#include "install/cli_config.h"
#include "install/package.h"

// Chooses the release of a provider, and explains why when there is none.
namespace loam::install {

/// What the installation methods have of one provider.
struct Offer {
  std::vector<Package> packages;      // In the order of the methods.
  std::vector<std::string> searched;  // Folders.
  const Method* remote = nullptr;     // A method that might have more, but that Loam cannot use.

  [[nodiscard]] const Package* find(const Version& version) const;
  [[nodiscard]] const Package* newest(const VersionConstraints& constraints) const;
};

/// Relative folders are taken from `directory`.
[[nodiscard]] Offer find_offer(const CliConfig& cli_config, const std::string& directory,
                               const address::Provider& provider, std::string_view platform);

/// Who asks for what: `">= 2.0" at main.tf:4, "< 3.0" at m/main.tf:7`.
[[nodiscard]] std::string describe_demands(const config::Requirement& requirement);

/// The error for a provider of which the offer has no fitting release. `locked` may be null.
Diagnostic& report_unavailable(const address::Provider& provider,
                               const config::Requirement& requirement, const Version* locked,
                               const Offer& offer, Diagnostics& diagnostics);

}  // namespace loam::install

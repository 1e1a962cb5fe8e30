#pragma once

#include <map>
#include <string>
#include <vector>

#include "base/semver.h"
#include "config/config.h"

namespace loam::config {

/// What is asked of one provider, and by whom.
struct Requirement {
  struct Demand {
    std::string constraint;  // As written.
    Range range;
  };

  VersionConstraints constraints;  // All demands together.
  std::vector<Demand> demands;
  bool declared = false;  // In some `required_providers` block, and not just implied by a name.
};
using Requirements = std::map<address::Provider, Requirement>;

/// The providers that one module declares or implies, the built-in one included.
[[nodiscard]] Requirements module_requirements(const Module& module);
/// The same for a module and all below it.
[[nodiscard]] Requirements provider_requirements(const Config& root);

}  // namespace loam::config

#include "config/requirements.h"

#include <set>

namespace loam::config {
namespace {

void add_demand(Requirement& requirement, const std::string& constraint, const Range& range) {
  if (constraint.empty()) return;
  requirement.constraints.add(*VersionConstraints::parse(constraint));  // Checked when it was read.
  requirement.demands.push_back({constraint, range});
}

void add_module_requirements(const Module& module, Requirements& requirements) {
  for (const auto& [name, required] : module.required_providers) {
    Requirement& requirement = requirements[required.provider];
    requirement.declared = true;
    add_demand(requirement, required.version, required.range);
  }
  for (const auto& [name, block] : module.providers) {
    add_demand(requirements[block.provider], block.version, block.version_range);
  }
  for (const auto& [address, resource] : module.resources) {
    requirements.try_emplace(resource.provider);
  }
  for (const Import& import : module.imports) {
    if (import.resource.module.is_root() && !module.resources.contains(import.resource.resource)) {
      requirements.try_emplace(import.provider);
    }
  }
}

void add_tree_requirements(const Config& config, std::set<const Module*>& seen,
                           Requirements& requirements) {
  if (seen.insert(config.module.get()).second)
    add_module_requirements(*config.module, requirements);
  for (const auto& [name, child] : config.children) {
    add_tree_requirements(*child, seen, requirements);
  }
}

}  // namespace

Requirements module_requirements(const Module& module) {
  Requirements requirements;
  add_module_requirements(module, requirements);
  return requirements;
}

Requirements provider_requirements(const Config& root) {
  Requirements requirements;
  std::set<const Module*> seen;
  add_tree_requirements(root, seen, requirements);
  return requirements;
}

}  // namespace loam::config

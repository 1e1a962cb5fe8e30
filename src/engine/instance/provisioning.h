#pragma once

#include "engine/instance/subject.h"

namespace loam::engine {

enum class Occasion : std::uint8_t { create, destroy };

void validate_provisioners(const Provisioning& provisioning, const hcl::Scope& scope,
                           Diagnostics& diagnostics);

[[nodiscard]] bool has_provisioners(const Provisioning& provisioning, Occasion occasion);

/// Runs the provisioners of an occasion in order, until one fails that must not. `scope` has
/// `self`.
void run_provisioners(Subject& subject, const Provisioning& provisioning, Occasion occasion,
                      const hcl::Scope& scope);

}  // namespace loam::engine

#pragma once

#include <optional>

#include "engine/instance/subject.h"
#include "engine/run/conditions.h"

namespace loam::engine {

/// Evaluates a resource's body, and refuses ephemeral values where they would be stored.
[[nodiscard]] Value evaluate_arguments(const Declaration& resource, const hcl::Scope& scope,
                                       Diagnostics& diagnostics);

/// These are false if a condition fails.
bool check_preconditions(Subject& subject, const ModuleScope& scope);
bool check_postconditions(Subject& subject, const ModuleScope& scope, const Value& self);

}  // namespace loam::engine

#pragma once

#include <vector>

#include "engine/run/run.h"

namespace loam::engine {

enum class RuleKind : std::uint8_t {
  variable_validation,
  output_precondition,
  resource_precondition,
  resource_postcondition,
  check_assertion,
};

/// The instance whose conditions are checked.
struct Checked {
  Run& run;
  const Node& node;
  const address::ModuleInstance& module;
  address::InstanceKey key;
  Range blame;  // Where to report a failure, if not at the condition.
};

/// Evaluates conditions and records the results. One that is still unknown is left for apply.
void check_conditions(const Checked& checked, RuleKind kind,
                      const std::vector<config::Condition>& rules, const hcl::Scope& scope,
                      Diagnostics& diagnostics);

/// Adds diagnostics with their errors turned into warnings.
void append_as_warnings(Diagnostics problems, Diagnostics& diagnostics);

}  // namespace loam::engine

#pragma once

#include "provider/provider.h"

namespace loam::builtin {

/// Adds an error about an attribute, or about the whole block if `attribute` is empty.
inline Diagnostic& add_problem(provider::Problems& problems, Code code, std::string summary,
                               std::string attribute = {}) {
  provider::Problem& problem = problems.emplace_back();
  problem.diagnostic = {Severity::error, std::string(code.name), std::move(summary)};
  if (!attribute.empty()) problem.path = {PathStep::attribute(std::move(attribute))};
  return problem.diagnostic;
}

}  // namespace loam::builtin

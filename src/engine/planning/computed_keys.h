#pragma once

#include <optional>
#include <utility>
#include <vector>

#include "hcl/expression.h"

namespace loam::engine {

/// An address such as `a.b[each.key]`, with what `evaluate_key` gives in place of each computed
/// key. Nothing if that gives nothing. `config` has checked that it is an address.
template <typename EvaluateKey>
[[nodiscard]] std::optional<hcl::Traversal> with_computed_keys(const hcl::Expression& address,
                                                               const EvaluateKey& evaluate_key) {
  hcl::Traversal traversal;
  std::vector<hcl::AccessStep> steps = *hcl::as_access(address);
  for (hcl::AccessStep& access : steps) {
    if (access.key) {
      const std::optional<Value> key = evaluate_key(*access.key);
      if (!key) return std::nullopt;
      access.step.step = PathStep::index(*key);
    }
    traversal.steps.push_back(std::move(access.step));
  }
  return traversal;
}

}  // namespace loam::engine

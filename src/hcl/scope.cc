#include "hcl/scope.h"

#include <fmt/core.h>

namespace loam::hcl {

Resolved Scope::resolve(const Traversal& traversal, Diagnostics& diagnostics) const {
  diagnostics.error("variables-not-allowed"_code, "Variables not allowed")
      .at(traversal.steps.front().range)
      .because(fmt::format("This value must be a constant, and cannot refer to \"{}\".",
                           traversal.root()))
      .fix("Write the value itself. If this is meant as text, put it in double quotes.");
  return {Value::unknown(), traversal.steps.size()};
}

const Function* Scope::function(std::string_view name, const Range& range,
                                Diagnostics& diagnostics) const {
  diagnostics.error("functions-not-allowed"_code, "Function calls not allowed")
      .at(range)
      .because(fmt::format("This value must be a constant, and cannot call \"{}\".", name))
      .fix("Write the value itself.");
  return nullptr;
}

void ChildScope::bind(std::string_view name, Value value) {
  for (auto& [bound, old] : names_) {
    if (bound != name) continue;
    old = std::move(value);
    return;
  }
  names_.emplace_back(name, std::move(value));
}

Resolved ChildScope::resolve(const Traversal& traversal, Diagnostics& diagnostics) const {
  for (const auto& [name, value] : names_) {
    if (name == traversal.root()) return {value};
  }
  return parent_.resolve(traversal, diagnostics);
}

const Function* ChildScope::function(std::string_view name, const Range& range,
                                     Diagnostics& diagnostics) const {
  return parent_.function(name, range, diagnostics);
}

}  // namespace loam::hcl

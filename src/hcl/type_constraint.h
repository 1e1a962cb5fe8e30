#pragma once

#include <memory>
#include <string>

#include "hcl/expression.h"

namespace loam::hcl {

struct TypeDefaults;

/// A `type` argument: the type and the defaults of its `optional` attributes.
struct TypeConstraint {
  Type type;
  std::shared_ptr<const TypeDefaults> defaults;  // Null if there are none.

  /// Fills in the defaults, then converts.
  ValueResult apply(const Value& value) const;
};

[[nodiscard]] TypeConstraint read_type_constraint(const Expression& expression,
                                                  Diagnostics& diagnostics);

/// In the language's syntax: `list(string)`.
[[nodiscard]] std::string type_text(Type type);

}  // namespace loam::hcl

#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "hcl/traversal.h"

namespace loam::hcl {

struct Function;

/// What the leading steps of a traversal stand for.
struct Resolved {
  Value value;
  std::size_t steps = 1;  // How many were used; the evaluator follows the rest.
};

/// Gives names their meaning, on demand. The base class knows no names and no functions, which
/// suits constants.
class Scope {
 public:
  virtual ~Scope() = default;

  /// On failure, adds an error and gives an unknown that uses all steps.
  [[nodiscard]] virtual Resolved resolve(const Traversal& traversal,
                                         Diagnostics& diagnostics) const;
  /// `name` may have a namespace: `provider::aws::arn_parse`. On failure, adds an error at
  /// `range` and gives null.
  [[nodiscard]] virtual const Function* function(std::string_view name, const Range& range,
                                                 Diagnostics& diagnostics) const;
};

/// A few names in front of another scope, as a `for` or a `dynamic` block declares them.
class ChildScope : public Scope {
 public:
  explicit ChildScope(const Scope& parent) : parent_(parent) {}
  /// `name` must outlive the scope. Binding a name again replaces its value.
  void bind(std::string_view name, Value value);

  [[nodiscard]] Resolved resolve(const Traversal& traversal,
                                 Diagnostics& diagnostics) const override;
  [[nodiscard]] const Function* function(std::string_view name, const Range& range,
                                         Diagnostics& diagnostics) const override;

 private:
  const Scope& parent_;
  std::vector<std::pair<std::string_view, Value>> names_;
};

}  // namespace loam::hcl

#pragma once

#include <span>
#include <string>
#include <vector>

#include "base/diagnostic.h"
#include "value/path.h"

namespace loam::hcl {

struct Step {
  PathStep step;
  Range range;

  [[nodiscard]] bool is_attribute() const { return step.kind == PathStep::Kind::attribute; }
  /// An attribute's name, or a string key.
  [[nodiscard]] std::string_view name() const { return step.key.as_string(); }
};

/// A name followed by attributes and literal indexes: `aws_instance.web[0].id`.
/// The first step is the name, as an attribute.
struct Traversal {
  std::vector<Step> steps;

  [[nodiscard]] std::string_view root() const { return steps.front().name(); }
  [[nodiscard]] Range range() const { return steps.front().range.through(steps.back().range); }
  [[nodiscard]] std::string text() const;
};

/// Follows steps as the language does. After an error the result is an unknown of dynamic type.
[[nodiscard]] Value traverse(Value value, std::span<const Step> steps, Diagnostics& diagnostics);

}  // namespace loam::hcl

#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "address/address.h"
#include "config/module.h"

namespace loam::engine {

/// One instance of a block, and what `count.index`, `each.key` and `each.value` give in it.
/// While validating, the one stand-in instance has no key and they are unknown.
struct Iteration {
  address::InstanceKey key;
  Value each_value;
};

/// The instances of a resource, module call or provider configuration.
struct Expansion {
  enum class Shape : std::uint8_t { unknown, single, count, for_each };

  Shape shape = Shape::unknown;
  std::vector<Iteration> instances;  // Sorted by key. A disabled block is single and has none.

  /// The position of an instance.
  [[nodiscard]] std::optional<std::size_t> find(const address::InstanceKey& key) const;
  /// The same for a key as an expression may spell it: `"0"` for `0`, and the reverse.
  [[nodiscard]] std::optional<std::size_t> find_loosely(const address::InstanceKey& key) const;
  /// The value of the whole block, from one value for each instance.
  [[nodiscard]] Value collect(std::vector<Value> values) const;
};

[[nodiscard]] Expansion::Shape shape_of(const config::Repetition& repetition);

enum class Unknowns : std::uint8_t { refused, tolerated };

/// Evaluates `count`, `for_each` or `enabled`. After an error, or a tolerated unknown, the shape
/// is unknown.
[[nodiscard]] Expansion expand(const config::Repetition& repetition, const hcl::Scope& scope,
                               Unknowns unknowns, Diagnostics& diagnostics);

/// The `for_each` of an `import` block, which may be a list too.
[[nodiscard]] Expansion expand_import(const hcl::Expression& for_each, const hcl::Scope& scope,
                                      Unknowns unknowns, Diagnostics& diagnostics);

}  // namespace loam::engine

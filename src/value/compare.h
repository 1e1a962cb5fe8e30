#pragma once

#include <cstddef>

#include "value/value.h"

namespace loam {

/// The language's `==`: a bool, perhaps unknown, with all the marks of both sides.
[[nodiscard]] Value equals(const Value& a, const Value& b);
/// Whether `equals` is known to be true. Marks do not count.
[[nodiscard]] bool known_equal(const Value& a, const Value& b);
/// The order of elements in a set.
[[nodiscard]] bool set_order_less(const Value& a, const Value& b);
/// Equal for values that are `known_equal`.
[[nodiscard]] std::size_t hash_value(const Value& value);
/// False only if the refinement of `unknown` rules out `candidate`.
[[nodiscard]] bool could_become(const Value& unknown, const Value& candidate);

}  // namespace loam

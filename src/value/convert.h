#pragma once

#include <optional>
#include <span>

#include "value/path.h"

namespace loam {

/// Converts to a type constraint, keeping marks and refinements. Free if the type is right.
ValueResult convert(const Value& value, Type wanted);

/// Whether some value of type `from` converts to `to`.
[[nodiscard]] bool can_convert(Type from, Type to);

/// The type that all of these convert to, if there is one. Includes conversions that can fail.
[[nodiscard]] std::optional<Type> unify(std::span<const Type> types);

/// Whether `actual` is `constraint`, where `dynamic` in the constraint matches anything.
[[nodiscard]] bool conforms(Type actual, Type constraint);

}  // namespace loam

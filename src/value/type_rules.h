#pragma once

#include <optional>
#include <vector>

#include "value/path.h"

// What conversion can tell from types alone; private to this folder.
namespace loam {

/// Why no value of type `from` converts to `to`, if that is so.
[[nodiscard]] std::optional<ValueError> conversion_obstacle(Type from, Type to);

/// The type that the members of `from` are converted to on their way into the collection `to`.
/// Nothing if that is left open and they have none in common.
[[nodiscard]] std::optional<Type> element_target(Type from, Type to);

/// Those of a tuple or an object, or the one of a collection.
[[nodiscard]] std::vector<Type> member_types(Type type);

/// Whether two tuples have the same length, or two objects the same names.
[[nodiscard]] bool same_shape(Type a, Type b);

/// The same kind of container, with the same names, around other types.
[[nodiscard]] Type with_member_types(Type shape, std::vector<Type> members);

}  // namespace loam

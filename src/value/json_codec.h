#pragma once

#include <string>
#include <string_view>

#include "base/json.h"
#include "value/path.h"

// Marks are not written: a caller who shows the result decides first what to hide.
namespace loam {

/// `"string"`, `["list","number"]`
void write_type(JsonWriter& out, Type type);
[[nodiscard]] std::string type_to_json(Type type);
Expected<Type> type_from_json(const Json& json);

/// Where `type` says dynamic, writes `{"value":…,"type":…}`; pass `value.type()` for plain JSON.
/// Unknowns are written as null. Throws `std::domain_error` for an infinite number.
void write_value(JsonWriter& out, const Value& value, Type type);
[[nodiscard]] std::string value_to_json(const Value& value, Type type);

/// The reverse of `write_value`. Missing attributes are null; extra ones are an error.
ValueResult value_from_json(const Json& json, Type type);
ValueResult value_from_json(std::string_view text, Type type);
/// With no type to follow: arrays are tuples and objects are objects.
ValueResult implied_value_from_json(const Json& json);

}  // namespace loam

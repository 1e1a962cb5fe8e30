#pragma once

#include <ostream>
#include <string>
#include <string_view>

#include "value/json_codec.h"

// Short ways to write and show values in tests.
namespace loam {

namespace test {

/// Like JSON, with `?` for an unknown and `!` before a marked part.
inline std::string show(const Value& value) {
  std::string text = value.marks() != Marks::none ? "!" : "";
  if (!value.is_known()) return text + "?";
  if (value.is_null() || value.type().is_primitive())
    return text + value_to_json(value, value.type());
  const bool keyed = value.type().is_keyed();
  text += keyed ? '{' : '[';
  for (std::size_t i = 0; i < value.size(); ++i) {
    if (i != 0) text += ',';
    if (keyed) text.append(value.key(i)).append(":");
    text += show(value.elements()[i]);
  }
  return text + (keyed ? '}' : ']');
}

/// With tuples and objects for arrays and objects.
inline Value from_json(std::string_view text) {
  return *implied_value_from_json(JsonDocument::parse(text)->root());
}

inline Type type_named(std::string_view json) {
  return *type_from_json(JsonDocument::parse(json)->root());
}

}  // namespace test

inline void PrintTo(Type type, std::ostream* out) { *out << type_to_json(type); }
inline void PrintTo(const Value& value, std::ostream* out) {
  *out << test::show(value) << " of type " << type_to_json(value.type());
}

}  // namespace loam

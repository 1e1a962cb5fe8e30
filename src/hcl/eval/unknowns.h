#pragma once

#include "value/value.h"

// Reading and adding to what is known of a value that may be unknown.
namespace loam::hcl {

/// Adds that an unknown cannot be null, unless even its type is unknown.
[[nodiscard]] inline Value known_not_null(const Value& value) {
  if (value.is_known() || value.type().is_dynamic()) return value;
  Refinement refinement = value.refinement();
  refinement.not_null = true;
  return Value::unknown(value.type(), std::move(refinement)).marked(value.marks());
}

[[nodiscard]] inline Value unknown_not_null(Type type) {
  return known_not_null(Value::unknown(type));
}

[[nodiscard]] inline bool never_null(const Value& value) {
  return value.is_known() ? !value.is_null() : value.refinement().not_null;
}

/// Infinite where nothing is known.
[[nodiscard]] inline NumberBound lower_bound_of(const Value& number) {
  if (number.is_present()) return {number.as_number()};
  return number.refinement().minimum.value_or(NumberBound{Number::infinity(true)});
}

[[nodiscard]] inline NumberBound upper_bound_of(const Value& number) {
  if (number.is_present()) return {number.as_number()};
  return number.refinement().maximum.value_or(NumberBound{Number::infinity(false)});
}

}  // namespace loam::hcl

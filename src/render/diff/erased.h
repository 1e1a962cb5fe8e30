#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "base/json.h"
#include "value/value.h"

// A plan's text compares values as its JSON shows them: without types and marks, with unknown
// members of objects left out and other unknowns as null.
namespace loam::render {

[[nodiscard]] bool look_alike(const Value& a, const Value& b);

/// Object for anything keyed, list for any sequence, and dynamic for a null.
[[nodiscard]] TypeKind erased_kind(const Value& value);

/// JSON found in a string, only for showing it. Its numbers keep their spelling, such as `1.50`.
[[nodiscard]] Value value_as_written(const Json& json);
/// The spelling of such a number; empty for any other value.
[[nodiscard]] std::string_view written_number(const Value& value);

/// Two sequences as numbers from zero, which are equal where the items are.
struct Numbered {
  std::vector<std::size_t> before;
  std::vector<std::size_t> after;
  std::size_t kinds = 0;  // How many different numbers there are.
};
[[nodiscard]] Numbered number_by_look(std::span<const Value> before, std::span<const Value> after);
[[nodiscard]] Numbered number_lines(std::span<const std::string_view> before,
                                    std::span<const std::string_view> after);

}  // namespace loam::render

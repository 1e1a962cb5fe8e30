#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "value/value.h"

// A plan's text compares values as its JSON shows them: without types and marks, with unknown
// members of objects left out and other unknowns as null.
namespace loam::render {

[[nodiscard]] bool look_alike(const Value& a, const Value& b);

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

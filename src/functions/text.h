#pragma once

#include <cstddef>
#include <string>
#include <string_view>

namespace loam::functions {

/// As `find`, but linear whatever the input.
[[nodiscard]] std::size_t find_text(std::string_view text, std::string_view wanted,
                                    std::size_t from);
/// Within the bound on strings. An empty `from` matches around every code point.
[[nodiscard]] std::string replace_text(std::string_view text, std::string_view from,
                                       std::string_view to);
/// The offset after the code point at `offset`; one past the end if `offset` is the end.
[[nodiscard]] std::size_t after_code_point(std::string_view text, std::size_t offset);
/// At most `count` grapheme clusters from the start.
[[nodiscard]] std::string_view first_graphemes(std::string_view text, std::size_t count);

}  // namespace loam::functions

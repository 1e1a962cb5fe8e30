#pragma once

#include <cstddef>
#include <string>
#include <string_view>

namespace loam {

[[nodiscard]] bool is_ascii(std::string_view text);
[[nodiscard]] bool is_valid_utf8(std::string_view text);
/// The offset of the first byte that is not UTF-8, or the size of the text.
[[nodiscard]] std::size_t valid_utf8_length(std::string_view text);
/// Normalisation form C. Bytes that are not UTF-8 pass through.
[[nodiscard]] std::string to_nfc(std::string text);

/// Decodes the code point at `offset` and moves past it. A bad byte gives U+FFFD.
char32_t next_code_point(std::string_view text, std::size_t& offset);
void append_code_point(std::string& text, char32_t code_point);

/// The offset after the grapheme cluster that starts at `offset`.
[[nodiscard]] std::size_t next_grapheme(std::string_view text, std::size_t offset);
[[nodiscard]] std::size_t count_graphemes(std::string_view text);

[[nodiscard]] bool is_identifier_start(char32_t code_point);
[[nodiscard]] bool is_identifier_part(char32_t code_point);  // Includes `-`.
[[nodiscard]] bool is_identifier(std::string_view text);
[[nodiscard]] bool is_space(char32_t code_point);
[[nodiscard]] bool is_printable(char32_t code_point);

}  // namespace loam

#include "base/unicode.h"

#include <utf8proc.h>

#include <array>
#include <cstdint>
#include <cstdlib>
#include <cstring>
#include <memory>
#include <new>

namespace loam {
namespace {

std::size_t ascii_length(std::string_view text) {
  std::size_t at = 0;
  for (std::uint64_t word = 0; at + sizeof word <= text.size(); at += sizeof word) {
    std::memcpy(&word, text.data() + at, sizeof word);
    if ((word & 0x8080808080808080) != 0) break;
  }
  while (at < text.size() && static_cast<unsigned char>(text[at]) < 0x80) ++at;
  return at;
}

utf8proc_category_t unicode_category(char32_t code_point) {
  return utf8proc_category(static_cast<utf8proc_int32_t>(code_point));
}

void append_nfc(std::string& out, std::string_view valid) {
  utf8proc_uint8_t* bytes = nullptr;
  const auto size =
      utf8proc_map(reinterpret_cast<const utf8proc_uint8_t*>(valid.data()),
                   static_cast<utf8proc_ssize_t>(valid.size()), &bytes,
                   static_cast<utf8proc_option_t>(UTF8PROC_STABLE | UTF8PROC_COMPOSE));
  const std::unique_ptr<void, void (*)(void*)> owner(bytes, std::free);
  if (size < 0) throw std::bad_alloc();
  out.append(reinterpret_cast<const char*>(bytes), static_cast<std::size_t>(size));
}

}  // namespace

bool is_ascii(std::string_view text) { return ascii_length(text) == text.size(); }

std::size_t valid_utf8_length(std::string_view text) {
  std::size_t at = 0;
  while ((at += ascii_length(text.substr(at))) < text.size()) {
    const std::size_t start = at;
    next_code_point(text, at);
    if (at == start + 1) return start;
  }
  return at;
}

bool is_valid_utf8(std::string_view text) { return valid_utf8_length(text) == text.size(); }

std::string to_nfc(std::string text) {
  if (is_ascii(text)) return text;
  std::string normal;
  for (std::string_view rest = text; !rest.empty();) {
    const std::size_t valid = valid_utf8_length(rest);
    if (valid == 0) {
      normal += rest[0];
    } else {
      append_nfc(normal, rest.substr(0, valid));
    }
    rest.remove_prefix(valid == 0 ? 1 : valid);
  }
  return normal;
}

char32_t next_code_point(std::string_view text, std::size_t& offset) {
  const auto* bytes = reinterpret_cast<const utf8proc_uint8_t*>(text.data()) + offset;
  if (offset < text.size() && *bytes < 0x80) {
    ++offset;
    return *bytes;
  }
  utf8proc_int32_t code_point = 0;
  const auto left = static_cast<utf8proc_ssize_t>(offset < text.size() ? text.size() - offset : 0);
  const auto size = utf8proc_iterate(bytes, left, &code_point);
  offset += size > 0 ? static_cast<std::size_t>(size) : 1;
  return size > 0 ? static_cast<char32_t>(code_point) : 0xFFFD;
}

void append_code_point(std::string& text, char32_t code_point) {
  if (code_point < 0x80) {
    text += static_cast<char>(code_point);
    return;
  }
  const auto number = static_cast<utf8proc_int32_t>(code_point);
  std::array<utf8proc_uint8_t, 4> bytes{};
  const auto size =
      utf8proc_encode_char(utf8proc_codepoint_valid(number) ? number : 0xFFFD, bytes.data());
  text.append(reinterpret_cast<const char*>(bytes.data()), static_cast<std::size_t>(size));
}

std::size_t next_grapheme(std::string_view text, std::size_t offset) {
  if (offset >= text.size()) return text.size();
  auto previous = static_cast<utf8proc_int32_t>(next_code_point(text, offset));
  utf8proc_int32_t state = 0;
  while (offset < text.size()) {
    std::size_t after = offset;
    const auto next = static_cast<utf8proc_int32_t>(next_code_point(text, after));
    const bool plain = previous < 0x80 && next < 0x80 && previous != '\r';
    if (plain || utf8proc_grapheme_break_stateful(previous, next, &state)) break;
    previous = next;
    offset = after;
  }
  return offset;
}

std::size_t count_graphemes(std::string_view text) {
  if (is_ascii(text) && text.find('\r') == std::string_view::npos) return text.size();
  std::size_t count = 0;
  for (std::size_t at = 0; at < text.size(); at = next_grapheme(text, at)) ++count;
  return count;
}

bool is_identifier_start(char32_t code_point) {
  const char32_t c = code_point;
  if (c < 0x80) return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_';
  // Unicode's Other_ID_Start, and the one letter that is pattern syntax.
  if (std::u32string_view(U"\u1885\u1886\u2118\u212E\u309B\u309C").find(c) != std::string::npos) {
    return true;
  }
  const auto category = unicode_category(c);
  return c != 0x2E2F && ((category >= UTF8PROC_CATEGORY_LU && category <= UTF8PROC_CATEGORY_LO) ||
                         category == UTF8PROC_CATEGORY_NL);
}

bool is_identifier_part(char32_t code_point) {
  const char32_t c = code_point;
  if (is_identifier_start(c)) return true;
  if (c < 0x80) return (c >= '0' && c <= '9') || c == '-';
  // Unicode's Other_ID_Continue.
  if (c == 0xB7 || c == 0x387 || (c >= 0x1369 && c <= 0x1371) || c == 0x19DA) return true;
  const auto category = unicode_category(c);
  return category == UTF8PROC_CATEGORY_MN || category == UTF8PROC_CATEGORY_MC ||
         category == UTF8PROC_CATEGORY_ND || category == UTF8PROC_CATEGORY_PC;
}

bool is_identifier(std::string_view text) {
  std::size_t at = 0;
  if (text.empty() || !is_identifier_start(next_code_point(text, at))) return false;
  while (at < text.size()) {
    if (!is_identifier_part(next_code_point(text, at))) return false;
  }
  return true;
}

bool is_space(char32_t code_point) {
  if (code_point < 0x80) return code_point == ' ' || (code_point >= '\t' && code_point <= '\r');
  const auto category = unicode_category(code_point);
  return code_point == 0x85 ||
         (category >= UTF8PROC_CATEGORY_ZS && category <= UTF8PROC_CATEGORY_ZP);
}

bool is_printable(char32_t code_point) {
  if (code_point < 0x80) return code_point >= 0x20 && code_point < 0x7F;
  // Letters, marks, numbers, punctuation and symbols.
  const auto category = unicode_category(code_point);
  return category >= UTF8PROC_CATEGORY_LU && category <= UTF8PROC_CATEGORY_SO;
}

}  // namespace loam

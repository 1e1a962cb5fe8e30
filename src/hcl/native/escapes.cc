#include <algorithm>
#include <charconv>

#include "base/unicode.h"
#include "hcl/native/parser.h"

namespace loam::hcl {
namespace {

struct Escape {
  std::size_t size = 2;
  std::optional<char32_t> meaning;
};

Escape read_unicode_escape(std::string_view text, std::size_t digits) {
  const std::string_view hex = text.substr(2, digits);
  std::uint32_t value = 0;
  const char* stop = std::from_chars(hex.data(), hex.data() + hex.size(), value, 16).ptr;
  const auto used = static_cast<std::size_t>(stop - hex.data());
  if (used != digits || value > 0x10FFFF || (value >= 0xD800 && value <= 0xDFFF)) return {2 + used};
  return {2 + used, value};
}

/// `text` starts with a backslash, and the scanner has seen to it that something follows.
Escape read_escape(std::string_view text) {
  switch (text[1]) {
    case 'n': return {2, '\n'};
    case 'r': return {2, '\r'};
    case 't': return {2, '\t'};
    case '"': return {2, '"'};
    case '\\': return {2, '\\'};
    case 'u': return read_unicode_escape(text, 4);
    case 'U': return read_unicode_escape(text, 8);
    default: {
      std::size_t size = 1;
      next_code_point(text, size);
      return {size};
    }
  }
}

void report_escape(char selector, const Range& range, Cursor& cursor) {
  Diagnostic& error = cursor.error("invalid-escape"_code, "Invalid escape sequence", range);
  if (selector == 'u' || selector == 'U') {
    error.because("\\u takes four hexadecimal digits and \\U eight, which must name a character.");
  } else {
    error.because(R"(The escapes are \n, \r, \t, \", \\, \uNNNN and \UNNNNNNNN.)");
  }
  error.fix(selector == '$' || selector == '%'
                ? "For a plain ${ or %{, write $${ or %%{."
                : "For a plain backslash, as in a Windows path or a pattern, write two.");
}

}  // namespace

void append_unescaped(std::string& out, const Token& token, Cursor& cursor) {
  const std::string_view text = cursor.text(token);
  const bool quoted = token.kind == TokenKind::quoted_text;
  const auto is_special = [quoted](char c) {
    return c == '$' || c == '%' || (quoted && c == '\\');
  };
  for (std::size_t at = 0; at < text.size();) {
    const std::string_view rest = text.substr(at);
    const auto plain =
        static_cast<std::size_t>(std::ranges::find_if(rest, is_special) - rest.begin());
    if (plain != 0) {
      out.append(rest, 0, plain);
      at += plain;
    } else if (rest.starts_with("$${") || rest.starts_with("%%{")) {
      out.append(rest, 1, 2);
      at += 3;
    } else if (rest[0] != '\\') {
      out += text[at++];
    } else {
      const Escape escape = read_escape(rest);
      const auto begin = static_cast<std::uint32_t>(token.begin + at);
      const Token place{token.kind, begin, static_cast<std::uint32_t>(begin + escape.size)};
      if (escape.meaning) {
        append_code_point(out, *escape.meaning);
      } else {
        report_escape(rest[1], cursor.range(place), cursor);
      }
      at += escape.size;
    }
  }
}

}  // namespace loam::hcl

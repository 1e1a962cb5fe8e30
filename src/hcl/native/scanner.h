#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "base/diagnostic.h"
#include "base/limits.h"

namespace loam::hcl {

enum class TokenKind : std::uint8_t {
  end,
  newline,
  line_comment,  // Includes its line end, and so also stands for one.
  comment,       // Any other.
  name,
  number,

  open_brace,
  close_brace,
  open_bracket,
  close_bracket,
  open_paren,
  close_paren,
  open_quote,
  close_quote,
  open_heredoc,  // Includes its line end.
  close_heredoc,
  open_interpolation,
  open_directive,
  close_sequence,

  quoted_text,
  raw_text,  // Of a heredoc or template file; never goes past a line end.

  star,  // The operators run from here to `bang`, and those of arithmetic to `minus`.
  slash,
  percent,
  plus,
  minus,
  equal,
  not_equal,
  less,
  less_equal,
  greater,
  greater_equal,
  logical_and,
  logical_or,
  bang,
  assign,
  arrow,
  question,
  colon,
  double_colon,
  comma,
  dot,
  ellipsis,

  quoted_newline,
  invalid,
};

/// `end` for a token that opens nothing.
[[nodiscard]] constexpr TokenKind closer_of(TokenKind opener) {
  using enum TokenKind;
  switch (opener) {
    case open_brace: return close_brace;
    case open_bracket: return close_bracket;
    case open_paren: return close_paren;
    case open_quote: return close_quote;
    case open_heredoc: return close_heredoc;
    case open_interpolation:
    case open_directive: return close_sequence;
    default: return end;
  }
}

/// The bytes [begin, end) of the scanned text. Only spaces and tabs lie between tokens.
struct Token {
  TokenKind kind = TokenKind::end;
  std::uint32_t begin = 0;
  std::uint32_t end = 0;

  [[nodiscard]] std::string_view in(std::string_view text) const {
    return text.substr(begin, end - begin);
  }
};

[[nodiscard]] inline bool opens_bracket(TokenKind kind) {
  using enum TokenKind;
  return kind == open_brace || kind == open_bracket || kind == open_paren ||
         kind == open_interpolation || kind == open_directive;
}
[[nodiscard]] inline bool closes_bracket(TokenKind kind) {
  using enum TokenKind;
  return kind == close_brace || kind == close_bracket || kind == close_paren ||
         kind == close_sequence;
}
[[nodiscard]] inline bool ends_line(TokenKind kind) {
  return kind == TokenKind::newline || kind == TokenKind::line_comment;
}

/// Keeps the tree of the densest file well under a gigabyte.
inline constexpr std::size_t token_limit = limits::source_bytes / 4;

enum class ScanMode : std::uint8_t { code, template_text };

/// Never fails, and always finishes with an `end` token. Stops soon after `token_limit`.
[[nodiscard]] std::vector<Token> scan(std::string_view text, ScanMode mode = ScanMode::code);

/// Text to parse and its place. A template in a JSON string is not a slice of its file.
struct Input {
  std::string_view text;
  const SourceFile* file = nullptr;
  std::uint32_t offset = 0;

  [[nodiscard]] Range range(const Token& token) const {
    return {file, offset + token.begin, offset + token.end};
  }
};

/// Explains the tokens that no rule of the grammar accepts.
void report_invalid_tokens(const Input& input, const std::vector<Token>& tokens,
                           Diagnostics& diagnostics);

/// The cause of a character that looks right and is not, such as a curly quote; or empty.
[[nodiscard]] std::string explain_lookalike(char32_t code_point);
/// Replaces the cause and the fix of a syntax error that lies in a conflict marker.
void blame_conflict_marker(Diagnostic& diagnostic);

}  // namespace loam::hcl

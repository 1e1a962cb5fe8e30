#pragma once

#include <deque>
#include <span>
#include <string>
#include <vector>

#include "hcl/native/scanner.h"

namespace loam::hcl {

/// A token on its way out: its text, and the spaces to put before it.
struct Word {
  TokenKind kind = TokenKind::end;
  std::string_view text;
  std::size_t spaces = 0;
};

/// Words, with the storage of those that are not in the source.
struct Words {
  std::vector<Word> all;
  std::deque<std::string> made;
};

/// The words of a valid file, with old forms replaced: a lone `"${x}"`, a quoted type, a bare
/// label.
[[nodiscard]] Words modernise(std::string_view text, std::span<const Token> tokens);

/// Sets the indentation, spacing and alignment. Line breaks stay as they are.
void lay_out(std::span<Word> words);

[[nodiscard]] inline int bracket_change(TokenKind kind) {
  return static_cast<int>(opens_bracket(kind)) - static_cast<int>(closes_bracket(kind));
}

}  // namespace loam::hcl

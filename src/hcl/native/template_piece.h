#pragma once

#include <span>
#include <string>

#include "hcl/tree.h"

namespace loam::hcl {

/// A template is first read as a flat run of these, as white space is trimmed between neighbours
/// however the directives nest.
struct Piece {
  enum class Kind : std::uint8_t { text, value, if_, else_, end_if, for_, end_for, end };
  Kind kind = Kind::text;
  Range range;
  std::string text;                  // At most one line.
  Expression* expression = nullptr;  // The value, the condition, or the loop without its body.
};

/// What the `~` of a sequence does to the text before or after it.
void strip_leading_space(std::string& text);
void strip_trailing_space(std::string& text);

/// Removes the indentation that all lines of a `<<-` heredoc share.
void unindent(std::span<Piece> pieces);

}  // namespace loam::hcl

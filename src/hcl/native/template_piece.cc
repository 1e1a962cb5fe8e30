#include "hcl/native/template_piece.h"

#include <algorithm>
#include <limits>
#include <vector>

#include "base/unicode.h"

namespace loam::hcl {
namespace {

std::size_t leading_space_size(std::string_view text) {
  std::size_t size = 0;
  for (std::size_t next = 0; next < text.size() && is_space(next_code_point(text, next));) {
    size = next;
  }
  return size;
}

}  // namespace

void strip_leading_space(std::string& text) { text.erase(0, leading_space_size(text)); }

void strip_trailing_space(std::string& text) {
  std::size_t size = 0;
  for (std::size_t next = 0; next < text.size();) {
    if (!is_space(next_code_point(text, next))) size = next;
  }
  text.resize(size);
}

void unindent(std::span<Piece> pieces) {
  std::size_t shared = std::numeric_limits<std::size_t>::max();
  std::vector<std::string*> lines;
  bool starts_line = true;
  for (Piece& piece : pieces) {
    const bool is_first = std::exchange(starts_line, piece.text.ends_with('\n'));
    if (!is_first || piece.kind == Piece::Kind::end) continue;
    const std::size_t space = leading_space_size(piece.text);
    if (space == piece.text.size() && starts_line) continue;  // Blank lines stay as they are.
    shared = std::min(shared, count_graphemes(std::string_view(piece.text).substr(0, space)));
    lines.push_back(&piece.text);
  }
  for (std::string* line : lines) {
    std::size_t size = 0;
    for (std::size_t i = 0; i < shared; ++i) size = next_grapheme(*line, size);
    line->erase(0, size);
  }
}

}  // namespace loam::hcl

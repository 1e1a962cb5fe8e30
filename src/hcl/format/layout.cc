#include <algorithm>

#include "base/unicode.h"
#include "hcl/format/word.h"

namespace loam::hcl {
namespace {

/// A line in up to three cells. The last two line up with those of neighbouring lines.
/// A heredoc is part of the line that opens it.
struct Row {
  std::span<Word> lead;
  std::span<Word> assignment;  // From the equals sign, if the value ends on this line.
  std::span<Word> remark;
};

int net_brackets(std::span<const Word> words) {
  int net = 0;
  for (const Word& word : words) net += bracket_change(word.kind);
  return net;
}

Row split_row(std::span<Word> line) {
  Row row{line};
  const TokenKind last = line.back().kind;
  if (line.size() > 1 && (last == TokenKind::comment || last == TokenKind::line_comment)) {
    row.remark = line.last(1);
    row.lead = line.first(line.size() - 1);
  }
  const auto sign = std::ranges::find(row.lead.subspan(1), TokenKind::assign, &Word::kind);
  if (const std::span<Word> rest(sign, row.lead.end()); net_brackets(rest) == 0) {
    row.assignment = rest;
    row.lead = row.lead.first(row.lead.size() - rest.size());
  }
  return row;
}

std::vector<Row> split_rows(std::span<Word> words) {
  std::vector<Row> rows;
  std::size_t start = 0;
  for (std::size_t i = 0; i < words.size(); ++i) {
    if (!ends_line(words[i].kind) && i + 1 != words.size()) continue;
    rows.push_back(split_row(words.subspan(start, i + 1 - start)));
    start = i + 1;
  }
  return rows;
}

/// All the brackets that one line leaves open count as one level.
void indent_rows(std::span<Row> rows) {
  std::vector<int> levels;
  for (const Row& row : rows) {
    const auto heredoc = std::ranges::find(row.lead, TokenKind::open_heredoc, &Word::kind);
    int net = net_brackets({row.lead.begin(), heredoc});
    while (net < 0 && !levels.empty()) {
      const int closed = std::min(-net, levels.back());
      net += closed;
      levels.back() -= closed;
      if (levels.back() == 0) levels.pop_back();
    }
    row.lead.front().spaces = row.lead.front().kind == TokenKind::newline ? 0 : 2 * levels.size();
    if (net > 0) levels.push_back(net);
  }
}

/// Whether a minus after this token negates. `end` stands for the start of a cell.
bool expects_operand(TokenKind kind) {
  using enum TokenKind;
  const bool is_operator = kind >= star && kind <= bang;
  return is_operator || kind == end || kind == open_paren || kind == open_brace ||
         kind == open_bracket || kind == assign || kind == colon || kind == comma ||
         kind == question;
}

bool space_between(TokenKind before, const Word& word, TokenKind next) {
  using enum TokenKind;
  const TokenKind kind = word.kind;
  const auto is_text = [](TokenKind token) { return token == quoted_text || token == raw_text; };
  const auto opens_sequence = [](TokenKind token) {
    return token == open_interpolation || token == open_directive;
  };
  if (next == newline || next == dot || next == comma || next == ellipsis || kind == dot)
    return false;
  if (kind == name && (next == open_paren || next == double_colon)) return false;
  if (kind == double_colon && next == name) return false;
  if (kind == comma) return true;
  if (is_text(kind) || kind == open_quote || kind == open_heredoc) return false;
  if (is_text(next) || next == close_quote || next == close_heredoc) return false;
  if (kind == name && before == name && word.text == "in") return true;
  if (next == open_bracket && (kind == name || kind == number || closes_bracket(kind)))
    return false;
  if (kind == bang) return false;
  if (kind == minus) return !expects_operand(before);
  if (kind == open_brace || next == close_brace) return kind != open_brace || next != close_brace;
  if (opens_sequence(kind) && next == open_brace) return true;
  if (kind == close_brace && next == close_sequence) return true;
  if (kind == close_sequence && opens_sequence(next)) return false;
  return !opens_bracket(kind) && !closes_bracket(next);
}

void space_cell(std::span<Word> cell) {
  for (std::size_t i = 1; i < cell.size(); ++i) {
    const TokenKind before = i == 1 ? TokenKind::end : cell[i - 2].kind;
    cell[i].spaces = space_between(before, cell[i - 1], cell[i].kind) ? 1 : 0;
  }
}

std::size_t cell_width(std::span<const Word> cell) {
  std::size_t width = 0;
  for (const Word& word : cell) width += word.spaces + count_graphemes(word.text);
  return width;
}

/// Lines up one cell in each run of rows that have it.
void align_cells(std::span<Row> rows, std::span<Word> Row::* cell) {
  std::vector<std::size_t> widths;
  for (std::size_t i = 0; i <= rows.size(); ++i) {
    if (i < rows.size() && !(rows[i].*cell).empty()) {
      widths.push_back(cell_width(rows[i].lead) +
                       (cell == &Row::remark ? cell_width(rows[i].assignment) : 0));
    } else if (!widths.empty()) {
      const std::size_t column = std::ranges::max(widths) + 1;
      const std::size_t first = i - widths.size();
      for (std::size_t row = first; row < i; ++row) {
        (rows[row].*cell).front().spaces = column - widths[row - first];
      }
      widths.clear();
    }
  }
}

}  // namespace

void lay_out(std::span<Word> words) {
  std::vector<Row> rows = split_rows(words.first(words.size() - 1));
  indent_rows(rows);
  for (const Row& row : rows) {
    space_cell(row.lead);
    space_cell(row.assignment);
  }
  align_cells(rows, &Row::assignment);
  align_cells(rows, &Row::remark);
}

}  // namespace loam::hcl

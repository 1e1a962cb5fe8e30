#include "hcl/native/cursor.h"

#include <algorithm>

#include "hcl/tree.h"

namespace loam::hcl {

Cursor::Cursor(const Input& input, const std::vector<Token>& tokens, Diagnostics& diagnostics)
    : input_(input), tokens_(tokens), diagnostics_(diagnostics) {
  if (tokens.size() > token_limit) {
    report_dense_file(range(tokens.front()), diagnostics);
    give_up();
  } else {
    report_invalid_tokens(input, tokens, diagnostics);
  }
}

bool Cursor::Nesting::deepen() {
  if (++cursor_.depth_ <= limits::nesting) return true;
  if (!cursor_.given_up_) report_deep_nesting(cursor_.next_range(), cursor_.diagnostics_);
  cursor_.give_up();
  return false;
}

void Cursor::give_up() {
  given_up_ = recovering_ = true;
  at_ = tokens_.size() - 1;
}

Token Cursor::read() {
  const std::size_t index = next_index();
  previous_ = index;
  at_ = std::min(index + 1, tokens_.size() - 1);
  return visible(index);
}

bool Cursor::at_word(std::string_view word) const {
  const Token token = peek();
  return token.kind == TokenKind::name && text(token) == word;
}

bool Cursor::accept(TokenKind kind) {
  if (!at(kind)) return false;
  read();
  return true;
}

Range Cursor::previous_range() const { return range(tokens_[previous_]); }

Range Cursor::since(const Range& start) const {
  return {start.file, start.begin, std::max(start.end, previous_range().end)};
}

Diagnostic& Cursor::error(Code code, std::string summary, const Range& subject) {
  if (given_up_) return dropped_;
  if (++reported_ == error_limit) give_up();
  return diagnostics_.error(code, std::move(summary)).at(subject);
}

Diagnostic& Cursor::first_error(Code code, std::string summary, const Range& subject) {
  return recovering_ ? dropped_ : error(code, std::move(summary), subject);
}

void Cursor::recover_after(TokenKind closer) {
  recovering_ = true;
  for (std::size_t open = 1; open != 0;) {
    const TokenKind kind = read().kind;
    if (kind == TokenKind::end) return;
    if (kind == closer) --open;
    if (closer != TokenKind::end && closer_of(kind) == closer) ++open;
  }
}

void Cursor::recover_after_line() {
  using enum TokenKind;
  recovering_ = true;
  std::vector<TokenKind> awaited;
  while (true) {
    const TokenKind kind = read().kind;
    if (kind == end || (kind == newline && awaited.empty())) return;
    if (closer_of(kind) != end) {
      awaited.push_back(closer_of(kind));
    } else if (closes_bracket(kind) || kind == close_quote || kind == close_heredoc) {
      while (!awaited.empty() && awaited.back() != kind) awaited.pop_back();
      if (!awaited.empty()) awaited.pop_back();
    }
  }
}

}  // namespace loam::hcl

#include <algorithm>

#include "base/strings.h"
#include "hcl/format/word.h"
#include "hcl/native/parser.h"

namespace loam::hcl {
namespace {

using Tokens = std::span<const Token>;

/// What is inside a string that is one interpolation and nothing else; or empty.
Tokens lone_interpolation(Tokens value) {
  using enum TokenKind;
  if (value.size() < 5 || value[0].kind != open_quote || value[1].kind != open_interpolation ||
      value[value.size() - 2].kind != close_sequence || value.back().kind != close_quote) {
    return {};
  }
  Tokens inside = value.subspan(2, value.size() - 4);
  int quotes = 0;
  for (const Token& token : inside) {
    quotes +=
        static_cast<int>(token.kind == open_quote) - static_cast<int>(token.kind == close_quote);
    if (quotes <= 0 && (token.kind == open_interpolation || token.kind == close_sequence))
      return {};
  }
  while (inside.front().kind == newline) inside = inside.subspan(1);
  while (inside.back().kind == newline) inside = inside.first(inside.size() - 1);
  return inside;
}

/// Whether a line ends outside all brackets, where it would end an argument.
bool breaks_outside_brackets(Tokens tokens) {
  int depth = 0;
  return std::ranges::any_of(tokens, [&depth](const Token& token) {
    depth += bracket_change(token.kind);
    return depth == 0 && ends_line(token.kind);
  });
}

class Moderniser {
 public:
  Moderniser(std::string_view text, Tokens tokens) : text_(text), tokens_(tokens) {}

  Words run() {
    words_.all.reserve(tokens_.size());
    std::size_t depth = 0;
    bool in_variable = false;
    while (tokens_[at_].kind != end) {
      const Token& token = tokens_[at_++];
      keep({&token, 1});
      if (token.kind == close_brace) --depth;
      if (token.kind != name) continue;
      std::size_t next = at_;
      while (tokens_[next].kind == comment) ++next;
      if (tokens_[next].kind == assign) {
        attribute(in_variable && depth == 1 && token.in(text_) == "type");
      } else {
        if (depth++ == 0) in_variable = token.in(text_) == "variable";
        labels();
      }
    }
    // Spaces at the very end of a file stay.
    words_.all.push_back({end, {}, text_.size() - (at_ == 0 ? 0 : tokens_[at_ - 1].end)});
    return std::move(words_);
  }

 private:
  using enum TokenKind;

  void keep(Tokens tokens) {
    for (const Token& token : tokens) words_.all.push_back({token.kind, token.in(text_)});
  }
  void add(TokenKind kind, std::string_view text) { words_.all.push_back({kind, text}); }
  void keep_comments() {
    while (tokens_[at_].kind == comment) keep(tokens_.subspan(at_++, 1));
  }

  void attribute(bool is_type) {
    keep_comments();
    keep(tokens_.subspan(at_++, 1));
    keep_comments();
    const std::size_t start = at_;
    for (int depth = 0; tokens_[at_].kind != end; ++at_) {
      depth += bracket_change(tokens_[at_].kind);
      if (depth < 0 || (depth == 0 && ends_line(tokens_[at_].kind))) break;
    }
    while (tokens_[at_ - 1].kind == comment) --at_;
    const Tokens value = tokens_.subspan(start, at_ - start);
    if (is_type) return type(value);
    const Tokens inside = lone_interpolation(value);
    if (inside.empty()) return keep(value);

    const bool spans_lines = std::ranges::count(inside, newline, &Token::kind) != 0;
    const bool enclosed = inside.front().kind == open_paren && inside.back().kind == close_paren;
    // OpenTofu heeds only the first condition, and so can write a file that no longer parses.
    const Tokens risky = inside.first(inside.size() - (tokens_[at_].kind == newline ? 1 : 0));
    const bool wraps = (spans_lines && !enclosed) || breaks_outside_brackets(risky);
    if (wraps) add(open_paren, "(");
    keep(inside);
    if (wraps && inside.back().kind == close_heredoc) add(newline, "\n");
    if (wraps) add(close_paren, ")");
  }

  void type(Tokens value) {
    const bool quoted = value.size() == 3 && value[0].kind == open_quote;
    const std::string_view word =
        quoted || value.size() == 1 ? value[quoted ? 1 : 0].in(text_) : "";
    if (quoted && word == "string") return add(name, word);
    if (word != "list" && word != "map" && (word != "set" || quoted)) return keep(value);
    add(name, word);
    add(open_paren, "(");
    add(name, quoted ? "string" : "any");
    add(close_paren, ")");
  }

  /// Comments before and between labels are lost, as they are in OpenTofu.
  void labels() {
    std::size_t after_last = at_;
    for (; tokens_[at_].kind != open_brace; ++at_) {
      const Token& token = tokens_[at_];
      if (token.kind != name && token.kind != close_quote) continue;
      const Token& previous = tokens_[at_ - 1];
      add(open_quote, "\"");
      if (token.kind == name || previous.kind == quoted_text) {
        add(quoted_text, canonical_label((token.kind == name ? token : previous).in(text_)));
      }
      add(close_quote, "\"");
      after_last = at_ + 1;
    }
    at_ = after_last;
  }

  std::string_view canonical_label(std::string_view written) {
    const auto is_plain = [](char c) { return c >= ' ' && c <= '~' && c != '\\'; };
    if (std::ranges::all_of(written, is_plain)) return written;
    Arena arena;
    Diagnostics none;
    const std::string literal = '"' + std::string(written) + '"';
    const Expression* label = parse_input({literal}, ScanMode::code, arena, none);
    const std::string_view quoted =
        words_.made.emplace_back(quote_hcl(label->constant.as_string()));
    return quoted.substr(1, quoted.size() - 2);
  }

  std::string_view text_;
  Tokens tokens_;
  std::size_t at_ = 0;
  Words words_;
};

}  // namespace

Words modernise(std::string_view text, std::span<const Token> tokens) {
  return Moderniser(text, tokens).run();
}

}  // namespace loam::hcl

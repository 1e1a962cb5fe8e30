// Reads a document, and answers questions about its tokens.

#include "hcl/rewrite/document.h"

#include <algorithm>

#include "base/strings.h"

namespace loam::hcl {
namespace {

bool is_comment_token(TokenKind kind) {
  return kind == TokenKind::comment || kind == TokenKind::line_comment;
}
bool is_filler(TokenKind kind) { return kind == TokenKind::newline || is_comment_token(kind); }

}  // namespace

class Document::Reader {
 public:
  explicit Reader(const Document& document) : in_(document) {}

  /// Reads the items from the token `at` up to `stop`.
  bool body(std::size_t at, std::size_t stop, std::vector<Item>& items) const {
    if (is_filler(in_.kind(at))) at = in_.next(at);
    while (at < stop) {
      Item& item = items.emplace_back();
      if (!read_item(at, stop, item)) return false;
      at = in_.next(item.value.last);
      if (in_.kind(at) != comma) continue;
      item.comma = at;
      at = in_.next(at);
    }
    return true;
  }

 private:
  using enum TokenKind;

  /// A name, which may have dots, or a string.
  [[nodiscard]] std::optional<Span> word(std::size_t at) const {
    if (in_.kind(at) == open_quote) return Span{at, in_.closer(at)};
    if (in_.kind(at) != name) return std::nullopt;
    Span span{at, at};
    while (in_.kind(span.last + 1) == dot && in_.kind(span.last + 2) == name) span.last += 2;
    return span;
  }
  [[nodiscard]] std::string word_text(Span span) const {
    return in_.plain_string(span).value_or(std::string(in_.text(span)));
  }

  bool read_item(std::size_t at, std::size_t stop, Item& item) const {
    const std::optional<Span> key = word(at);
    if (!key) return false;
    item.key = *key;
    item.name = word_text(*key);
    at = in_.next(key->last);
    while (const std::optional<Span> label = word(at)) {
      item.labels.push_back(word_text(*label));
      at = in_.next(label->last);
    }
    if (in_.kind(at) == assign) {
      item.assign = at;
      at = in_.next(at);
    }
    if (at >= stop) return false;
    item.is_block = !item.assign || !item.labels.empty();
    item.value = {at, item.is_block ? in_.closer(at) : value_end(at, stop)};
    return !item.is_block ||
           (in_.kind(at) == open_brace && body(at + 1, in_.closer(at), item.items));
  }

  [[nodiscard]] std::size_t value_end(std::size_t first, std::size_t stop) const {
    std::size_t last = in_.closer(first);
    for (std::size_t at = last + 1; at < stop; at = in_.closer(at) + 1) {
      if (ends_line(in_.kind(at)) || in_.kind(at) == comma) break;
      // The old syntax needs nothing between two arguments on one line.
      if (const auto key = word(at); key && in_.kind(key->last + 1) == assign) break;
      if (in_.kind(at) != comment) last = in_.closer(at);
    }
    return last;
  }

  const Document& in_;
};

const Item* Item::argument(std::string_view wanted) const {
  const auto found = std::ranges::find_if(
      items, [&](const Item& item) { return !item.is_block && item.name == wanted; });
  return found == items.end() ? nullptr : &*found;
}

std::optional<Document> Document::read(std::string text) {
  Document document;
  document.text_ = std::move(text);
  document.tokens_ = scan(document.text_);
  if (document.tokens_.size() > token_limit || !document.match_brackets()) return std::nullopt;
  if (!Reader(document).body(0, document.tokens_.size() - 1, document.items_)) return std::nullopt;
  return document;
}

bool Document::match_brackets() {
  std::vector<std::size_t> open;
  closers_.resize(tokens_.size());
  for (std::size_t at = 0; at + 1 < tokens_.size(); ++at) {
    closers_[at] = at;
    if (closer_of(kind(at)) != TokenKind::end) {
      open.push_back(at);
      if (open.size() > limits::nesting) return false;
    } else if (!open.empty() && kind(at) == closer_of(kind(open.back()))) {
      closers_[open.back()] = at;
      open.pop_back();
    } else if (closes_bracket(kind(at))) {
      return false;
    }
  }
  closers_.back() = tokens_.size() - 1;
  return open.empty();
}

const Token& Document::token(std::size_t at) const {
  return tokens_[std::min(at, tokens_.size() - 1)];
}

std::string_view Document::text(Span span) const {
  const std::size_t begin = token(span.first).begin;
  return std::string_view(text_).substr(begin, token(span.last).end - begin);
}

std::size_t Document::next(std::size_t at) const {
  while (is_filler(kind(at + 1))) ++at;
  return std::min(at + 1, tokens_.size() - 1);
}

std::size_t Document::previous(std::size_t at) const {
  while (at > 1 && is_filler(kind(at - 1))) --at;
  return at == 0 ? 0 : at - 1;
}

std::vector<Span> Document::elements(std::size_t opener, bool by_line) const {
  std::vector<Span> spans;
  bool within = false;
  for (std::size_t at = opener + 1; at < closer(opener); at = closer(at) + 1) {
    if (kind(at) == TokenKind::comma || (by_line && ends_line(kind(at)))) {
      within = false;
    } else if (!is_filler(kind(at))) {
      if (!within) spans.push_back({at});
      within = true;
      spans.back().last = closer(at);
    }
  }
  return spans;
}

bool Document::breaks_line(Span span) const {
  for (std::size_t at = span.first; at <= span.last; at = closer(at) + 1) {
    if (ends_line(kind(at))) return true;
  }
  return false;
}

std::optional<std::string> Document::plain_string(Span span) const {
  if (!encloses(span, TokenKind::open_quote)) return std::nullopt;
  if (span.last == span.first + 1) return "";
  if (span.last != span.first + 2) return std::nullopt;
  return std::string(text(span.first + 1));
}

std::vector<std::string> Document::comments(Span span) const {
  std::vector<std::string> found;
  for (std::size_t at = span.first; at <= span.last; ++at) {
    if (is_comment_token(kind(at))) found.push_back(replace_all(trim(text(at)), "\r\n", "\n"));
  }
  return found;
}

std::size_t Document::line_start(std::size_t at) const {
  const std::size_t begin = token(at).begin;
  return begin == 0 ? 0 : text_.rfind('\n', begin - 1) + 1;
}

bool Document::starts_line(std::size_t at) const { return at == 0 || ends_line(kind(at - 1)); }

std::string Document::indent(std::size_t at) const {
  const std::size_t start = line_start(at);
  return text_.substr(start, text_.find_first_not_of(" \t", start) - start);
}

}  // namespace loam::hcl

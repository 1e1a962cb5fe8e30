#include <fmt/core.h>

#include "base/strings.h"
#include "hcl/native/parser.h"
#include "hcl/native/template_piece.h"

namespace loam::hcl {

/// Parses one template: first into pieces, and then those into a tree.
class TemplateParser {
 public:
  explicit TemplateParser(Parser& parser)
      : parser_(parser), in_(parser.in_), arena_(parser.arena_) {}

  Expression* string() {
    const Token opener = in_.read();
    content_ = in_.next_range();
    const Range start = in_.range(opener);
    if (opener.kind == open_heredoc) {
      return whole(start, close_heredoc, in_.text(opener).starts_with("<<-"));
    }
    if (!in_.at(quoted_text)) return whole(start, close_quote, false);
    // Most strings are one run of text, and need no pieces.
    Piece first = text_piece(in_.read());
    if (in_.accept(close_quote)) return literal(std::move(first.text), in_.since(start));
    pieces_.push_back(std::move(first));
    return whole(start, close_quote, false);
  }

  Expression* bare() {
    content_ = in_.next_range();
    return whole(content_, end, false);
  }

 private:
  using enum TokenKind;
  using Kind = Piece::Kind;

  Expression* whole(const Range& start, TokenKind closer, bool unindents) {
    read_pieces(start, closer);
    for (; open_loops_ != 0; --open_loops_) parser_.unbind();
    pieces_.push_back({Kind::end, in_.previous_range()});
    if (unindents) unindent(pieces_);

    const Range range = in_.since(start);
    if (pieces_.size() == 2 && pieces_[0].kind == Kind::value) {
      return wrap(NodeKind::interpolation, pieces_[0].expression, range);
    }
    Expression* result = run(range);
    while (pieces_[next_].kind != Kind::end) {
      report_unexpected(pieces_[next_++]);
      run(range);
    }
    return result;
  }

  Piece text_piece(const Token& token) {
    Piece piece{Kind::text, in_.range(token)};
    append_unescaped(piece.text, token, in_);
    return piece;
  }

  void read_pieces(const Range& start, TokenKind closer) {
    Cursor::Nesting nesting(in_);
    bool strips_next = false;
    while (!in_.accept(closer)) {
      const Token token = in_.read();
      if (token.kind == quoted_text || token.kind == raw_text) {
        pieces_.push_back(text_piece(token));
        if (std::exchange(strips_next, false)) strip_leading_space(pieces_.back().text);
      } else if (token.kind == open_interpolation || token.kind == open_directive) {
        if (in_.text(token).ends_with('~') && !pieces_.empty()) {
          strip_trailing_space(pieces_.back().text);
        }
        strips_next = read_sequence(token, closer, nesting);
      } else {
        in_.first_error("unclosed-string"_code, "Unterminated template string", in_.range(token))
            .within(content_.through(in_.range(token)))
            .because(fmt::format("The string that starts at {} never ends.", start.place()))
            .fix(closer == close_heredoc ? "End the heredoc with its marker, alone on a line."
                                         : "Add the closing quote.");
        return in_.recover_after(closer);
      }
    }
  }

  /// Gives whether the sequence ends in `~}`.
  bool read_sequence(const Token& opener, TokenKind closer, Cursor::Nesting& nesting) {
    const Cursor::Lines lines(in_, false);
    const Range start = in_.range(opener);
    const std::string_view keyword = in_.text(in_.peek());
    std::optional<Piece> piece = opener.kind == open_directive
                                     ? directive(start)
                                     : Piece{Kind::value, {}, {}, parser_.expression()};
    const bool closes = piece && in_.at(close_sequence);
    if (piece && !closes) report_unclosed(*piece, keyword, closer);
    const bool strips = closes && in_.text(in_.read()).starts_with('~');
    if (!closes) in_.recover_after(close_sequence);
    if (!piece) return false;
    if (piece->kind == Kind::if_ || piece->kind == Kind::for_) nesting.deepen();
    if (piece->kind == Kind::end_if || piece->kind == Kind::end_for) nesting.rise();
    piece->range = in_.since(start);
    pieces_.push_back(std::move(*piece));
    return strips;
  }

  void report_unclosed(const Piece& piece, std::string_view keyword, TokenKind closer) {
    std::string summary = "Extra characters after interpolation expression";
    Range subject = in_.next_range();
    if (piece.kind != Kind::value) {
      summary = fmt::format("Extra characters in {} marker", keyword);
    } else if (in_.at(end) || (in_.at(open_quote) && closer == close_quote)) {
      summary = "Unclosed template interpolation sequence";
      subject = content_;
    }
    in_.first_error("unclosed-sequence"_code, std::move(summary), subject)
        .within(content_.through(subject))
        .because("The content of this template sequence is complete, but no brace closes it.")
        .fix("Add the closing brace. If the text is meant for another program, write $${ or %%{.");
  }

  std::optional<Piece> directive(const Range& start) {
    const Token token = in_.peek();
    const std::string_view word = in_.accept(name) ? in_.text(token) : "";
    if (word == "if") return Piece{Kind::if_, {}, {}, parser_.expression()};
    if (word == "else") return Piece{Kind::else_};
    if (word == "endif") return Piece{Kind::end_if};
    if (word == "for") {
      LoopNode* loop = parser_.loop_header(start, "Invalid 'for' directive");
      if (loop == nullptr) return std::nullopt;
      ++open_loops_;
      return Piece{Kind::for_, {}, {}, loop};
    }
    if (word == "endfor") {
      if (open_loops_ != 0) {
        parser_.unbind();
        --open_loops_;
      }
      return Piece{Kind::end_for};
    }
    const std::vector<std::string> keywords{"if", "else", "endif", "for", "endfor"};
    in_.first_error(
           "invalid-directive"_code,
           word.empty() ? "Invalid template directive" : "Invalid template control keyword",
           in_.range(token))
        .within(start.through(in_.range(token)))
        .because("A directive starts with if, else, endif, for or endfor.")
        .fix(did_you_mean(word, keywords, "For a plain %{, write %%{."));
    return std::nullopt;
  }

  Expression* literal(std::string text, const Range& range) {
    Expression* node = arena_.make(NodeKind::quoted, range);
    node->fold(Value::string(std::move(text)));
    return node;
  }

  Expression* wrap(NodeKind kind, const Expression* inner, const Range& range) {
    auto* node = arena_.make<WrapperNode>(kind, range);
    node->inner = inner;
    return node;
  }

  /// The pieces up to the first that closes something, as one string expression.
  Expression* run(const Range& range) {
    std::vector<const Expression*> parts;
    bool plain = true;
    while (const Expression* part = next_part(plain)) parts.push_back(part);
    if (plain)
      return literal(parts.empty() ? "" : std::string(parts[0]->constant.as_string()), range);
    auto* node = arena_.make<ListNode>(NodeKind::concatenation, range);
    node->items = std::move(parts);
    return node;
  }

  const Expression* next_part(bool& plain) {
    Piece& piece = pieces_[next_];
    if (piece.kind == Kind::text) {
      for (++next_; pieces_[next_].kind == Kind::text; ++next_) piece.text += pieces_[next_].text;
      return literal(std::move(piece.text), piece.range.through(pieces_[next_ - 1].range));
    }
    if (piece.kind != Kind::value && piece.kind != Kind::if_ && piece.kind != Kind::for_) {
      return nullptr;
    }
    plain = false;
    ++next_;
    if (piece.kind == Kind::value) return piece.expression;
    return piece.kind == Kind::if_ ? choice(piece) : repetition(piece);
  }

  const Expression* choice(const Piece& opener) {
    auto* node = arena_.make<ConditionalNode>(NodeKind::conditional, opener.range);
    node->condition = opener.expression;
    node->if_true = run(opener.range);
    if (pieces_[next_].kind == Kind::else_) {
      node->if_false = run(pieces_[next_++].range);
    } else {
      node->if_false = literal("", opener.range);
    }
    if (!close(opener, Kind::end_if)) return arena_.placeholder(opener.range);
    node->range = opener.range.through(pieces_[next_ - 1].range);
    return node;
  }

  const Expression* repetition(const Piece& opener) {
    auto* loop = static_cast<LoopNode*>(opener.expression);
    loop->value = run(opener.range);
    if (!close(opener, Kind::end_for)) return arena_.placeholder(opener.range);
    loop->range = opener.range.through(pieces_[next_ - 1].range);
    return wrap(NodeKind::repetition, loop, loop->range);
  }

  bool close(const Piece& opener, Kind closer) {
    const Piece& piece = pieces_[next_];
    if (piece.kind == closer) {
      ++next_;
      return true;
    }

    if (piece.kind != Kind::end) {
      report_unexpected(pieces_[next_++]);
      return false;
    }
    in_.error("unclosed-directive"_code, "Unexpected end of template", piece.range)
        .because(fmt::format("The directive at {} is still open.", opener.range.place()))
        .fix(closer == Kind::end_if ? "Add %{ endif }." : "Add %{ endfor }.");
    return false;
  }

  void report_unexpected(const Piece& piece) {
    const char* word = piece.kind == Kind::else_    ? "else"
                       : piece.kind == Kind::end_if ? "endif"
                                                    : "endfor";
    in_.error("unexpected-directive"_code, fmt::format("Unexpected {} directive", word),
              piece.range)
        .because("It does not belong to the innermost directive that is open here.")
        .fix("Pair each if with one endif and at most one else, and each for with one endfor.");
  }

  Parser& parser_;
  Cursor& in_;
  Arena& arena_;
  Range content_;  // The first token inside.
  std::vector<Piece> pieces_;
  std::size_t next_ = 0;
  std::size_t open_loops_ = 0;
};

Expression* parse_string(Parser& parser) { return TemplateParser(parser).string(); }

Expression* parse_bare_template(Parser& parser) { return TemplateParser(parser).bare(); }

}  // namespace loam::hcl

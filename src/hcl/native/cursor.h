#pragma once

#include <string>
#include <utility>
#include <vector>

#include "hcl/native/scanner.h"

namespace loam::hcl {

/// The parser's view of the tokens: no comments, and line ends only where they matter.
/// After a syntax error it is "recovering", and errors that may be mere echoes are dropped.
class Cursor {
 public:
  /// Decides, while it lives, whether line ends are tokens.
  class Lines {
   public:
    Lines(Cursor& cursor, bool matter)
        : cursor_(cursor), before_(std::exchange(cursor.lines_matter_, matter)) {}
    Lines(const Lines&) = delete;
    Lines& operator=(const Lines&) = delete;
    ~Lines() { cursor_.lines_matter_ = before_; }

   private:
    Cursor& cursor_;
    bool before_;
  };

  /// Counts levels of nesting while it lives. Past the limit, the input seems to end.
  class Nesting {
   public:
    explicit Nesting(Cursor& cursor) : cursor_(cursor), before_(cursor.depth_) {}
    Nesting(const Nesting&) = delete;
    Nesting& operator=(const Nesting&) = delete;
    ~Nesting() { cursor_.depth_ = before_; }
    /// False past the limit.
    bool deepen();
    void rise() { cursor_.depth_ -= cursor_.depth_ > before_ ? 1 : 0; }

   private:
    Cursor& cursor_;
    std::size_t before_;
  };

  /// `tokens` must outlive the cursor. Reports the invalid ones among them.
  Cursor(const Input& input, const std::vector<Token>& tokens, Diagnostics& diagnostics);

  [[nodiscard]] Token peek() const { return visible(next_index()); }
  Token read();
  [[nodiscard]] bool at(TokenKind kind) const { return peek().kind == kind; }
  [[nodiscard]] bool at_word(std::string_view word) const;
  /// Reads the next token if it is of this kind.
  bool accept(TokenKind kind);

  [[nodiscard]] std::string_view text(const Token& token) const { return token.in(input_.text); }
  [[nodiscard]] Range range(const Token& token) const { return input_.range(token); }
  [[nodiscard]] Range next_range() const { return range(peek()); }
  [[nodiscard]] Range previous_range() const;
  /// From `start` through the last token read.
  [[nodiscard]] Range since(const Range& start) const;

  /// An error that stands on its own.
  Diagnostic& error(Code code, std::string summary, const Range& subject);
  /// An error that is dropped while recovering.
  Diagnostic& first_error(Code code, std::string summary, const Range& subject);
  [[nodiscard]] std::size_t error_count() const { return diagnostics_.error_count(); }
  /// Whether an error since the count was `before` has left the position in doubt.
  [[nodiscard]] bool lost_since(std::size_t before) const {
    return recovering_ && error_count() > before;
  }

  [[nodiscard]] bool recovering() const { return recovering_; }
  void start_recovery() { recovering_ = true; }
  /// Reads through the `closer` that matches an opener read earlier.
  void recover_after(TokenKind closer);
  /// Reads through the next line end that is outside all brackets.
  void recover_after_line();

 private:
  [[nodiscard]] std::size_t next_index() const {
    std::size_t index = at_;
    while (tokens_[index].kind == TokenKind::comment ||
           (!lines_matter_ && ends_line(tokens_[index].kind))) {
      ++index;
    }
    return index;
  }
  [[nodiscard]] Token visible(std::size_t index) const {
    Token token = tokens_[index];
    if (token.kind == TokenKind::line_comment) token.kind = TokenKind::newline;
    return token;
  }
  void give_up();

  Input input_;
  const std::vector<Token>& tokens_;
  Diagnostics& diagnostics_;
  Diagnostic dropped_;
  std::size_t at_ = 0;
  std::size_t previous_ = 0;
  std::size_t depth_ = 0;
  std::size_t reported_ = 0;
  bool lines_matter_ = true;
  bool recovering_ = false;
  bool given_up_ = false;
};

}  // namespace loam::hcl

#include "hcl/native/scanner.h"

#include <algorithm>

#include "base/strings.h"
#include "base/unicode.h"

namespace loam::hcl {
namespace {

bool is_decimal_digit(char c) { return c >= '0' && c <= '9'; }
bool is_ascii_name_start(char c) {
  return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_';
}
bool is_multibyte(char c) { return static_cast<unsigned char>(c) >= 0x80; }

class Scanner {
 public:
  explicit Scanner(std::string_view text) : text_(text) {}

  std::vector<Token> run(ScanMode mode) {
    tokens_.reserve(std::min(text_.size() / 4, token_limit) + 2);
    frames_.push_back({mode == ScanMode::code ? Context::code : Context::bare});
    while (at_ < text_.size() && tokens_.size() <= token_limit) {
      switch (frames_.back().context) {
        case Context::code: code(); break;
        case Context::quoted: quoted(); break;
        case Context::heredoc: heredoc(); break;
        case Context::bare: raw(); break;
      }
    }
    emit(end, 0);
    return std::move(tokens_);
  }

 private:
  using enum TokenKind;
  enum class Context : std::uint8_t { code, quoted, heredoc, bare };
  struct Frame {
    Context context;
    std::uint32_t braces = 0;  // Open ones, in code.
    std::string_view marker;   // Of a heredoc.
  };

  [[nodiscard]] char byte(std::size_t offset) const {
    return offset < text_.size() ? text_[offset] : '\0';
  }
  [[nodiscard]] std::size_t line_end_size(std::size_t offset) const {
    if (byte(offset) == '\n') return 1;
    return byte(offset) == '\r' && byte(offset + 1) == '\n' ? 2 : 0;
  }
  void emit(TokenKind kind, std::size_t size) {
    tokens_.push_back(
        {kind, static_cast<std::uint32_t>(at_), static_cast<std::uint32_t>(at_ + size)});
    at_ += size;
  }
  void emit_pair_or(char second, TokenKind pair, TokenKind single) {
    const bool is_pair = byte(at_ + 1) == second;
    emit(is_pair ? pair : single, is_pair ? 2 : 1);
  }

  void code() {
    while (byte(at_) == ' ' || byte(at_) == '\t') ++at_;
    if (at_ == text_.size()) return;
    if (const std::size_t stop = name_end(at_); stop != at_) return emit(name, stop - at_);
    if (is_decimal_digit(text_[at_])) return emit(number, number_end() - at_);
    if (const std::size_t size = line_end_size(at_)) return emit(newline, size);
    punctuation();
  }

  void punctuation() {
    switch (text_[at_]) {
      case '"': frames_.push_back({Context::quoted}); return emit(open_quote, 1);
      case '{': ++frames_.back().braces; return emit(open_brace, 1);
      case '}': return closing_brace(1);
      case '~': return byte(at_ + 1) == '}' ? closing_brace(2) : emit(invalid, 1);
      case '[': return emit(open_bracket, 1);
      case ']': return emit(close_bracket, 1);
      case '(': return emit(open_paren, 1);
      case ')': return emit(close_paren, 1);
      case ',': return emit(comma, 1);
      case '*': return emit(star, 1);
      case '%': return emit(percent, 1);
      case '+': return emit(plus, 1);
      case '-': return emit(minus, 1);
      case '?': return emit(question, 1);
      case '#': return comment_to_line_end();
      case '/': return slash_or_comment();
      case '.': return text_.substr(at_, 3) == "..." ? emit(ellipsis, 3) : emit(dot, 1);
      case ':': return emit_pair_or(':', double_colon, colon);
      case '!': return emit_pair_or('=', not_equal, bang);
      case '>': return emit_pair_or('=', greater_equal, greater);
      case '&': return emit_pair_or('&', logical_and, invalid);
      case '|': return emit_pair_or('|', logical_or, invalid);
      case '=': return byte(at_ + 1) == '>' ? emit(arrow, 2) : emit_pair_or('=', equal, assign);
      case '<': return less_or_heredoc();
      default: {
        std::size_t stop = at_;
        next_code_point(text_, stop);
        return emit(invalid, stop - at_);
      }
    }
  }

  [[nodiscard]] std::size_t name_end(std::size_t start) const {
    std::size_t stop = start;
    while (stop < text_.size()) {
      const char c = text_[stop];
      if (is_multibyte(c)) {
        std::size_t next = stop;
        const char32_t code_point = next_code_point(text_, next);
        if (!(stop == start ? is_identifier_start : is_identifier_part)(code_point)) break;
        stop = next;
      } else if (is_ascii_name_start(c) || (stop != start && (is_decimal_digit(c) || c == '-'))) {
        ++stop;
      } else {
        break;
      }
    }
    return stop;
  }

  // Takes any run of digits, dots and exponents, so that `1.2.3` is one bad number.
  [[nodiscard]] std::size_t number_end() const {
    std::size_t stop = at_;
    for (std::size_t next = at_;;) {
      const char c = byte(next++);
      if (c == 'e' || c == 'E') {
        if (byte(next) == '+' || byte(next) == '-') ++next;
        if (!is_decimal_digit(byte(next))) return stop;
      } else if (is_decimal_digit(c)) {
        stop = next;
      } else if (c != '.') {
        return stop;
      }
    }
  }

  void closing_brace(std::size_t size) {
    Frame& frame = frames_.back();
    if (frame.braces == 0 && frames_.size() > 1) {
      frames_.pop_back();
      return emit(close_sequence, size);
    }
    if (frame.braces > 0) --frame.braces;
    emit(size == 1 ? close_brace : close_sequence, size);
  }

  void comment_to_line_end() {
    const std::size_t stop = text_.find('\n', at_);
    if (stop == std::string_view::npos) return emit(comment, text_.size() - at_);
    emit(line_comment, stop + 1 - at_);
  }

  void slash_or_comment() {
    if (byte(at_ + 1) == '/') return comment_to_line_end();
    if (byte(at_ + 1) == '*' && comments_can_close_) {
      const std::size_t stop = text_.find("*/", at_ + 2);
      if (stop != std::string_view::npos) return emit(comment, stop + 2 - at_);
      comments_can_close_ = false;
    }
    emit(slash, 1);
  }

  void less_or_heredoc() {
    if (byte(at_ + 1) == '<') {
      const std::size_t start = at_ + (byte(at_ + 2) == '-' ? 3 : 2);
      const std::size_t stop = name_end(start);
      if (const std::size_t size = line_end_size(stop); size != 0 && stop != start) {
        frames_.push_back({Context::heredoc, 0, text_.substr(start, stop - start)});
        return emit(open_heredoc, stop + size - at_);
      }
    }
    emit_pair_or('=', less_equal, less);
  }

  [[nodiscard]] bool starts_sequence(std::size_t offset) const {
    return (text_[offset] == '$' || text_[offset] == '%') && byte(offset + 1) == '{';
  }
  // One byte of template text, or all three of `$${` or `%%{`.
  [[nodiscard]] std::size_t text_step(std::size_t offset) const {
    return byte(offset + 1) == text_[offset] && offset + 1 < text_.size() &&
                   starts_sequence(offset + 1)
               ? 3
               : 1;
  }
  void sequence() {
    frames_.push_back({Context::code});
    emit(text_[at_] == '$' ? open_interpolation : open_directive, byte(at_ + 2) == '~' ? 3 : 2);
  }

  void quoted() {
    const auto breaks_line = [&](std::size_t at) { return byte(at) == '\n' || byte(at) == '\r'; };
    std::size_t stop = at_;
    while (stop < text_.size() && text_[stop] != '"' && !breaks_line(stop) &&
           !starts_sequence(stop)) {
      if (text_[stop] != '\\') {
        stop += text_step(stop);
      } else if (stop + 1 < text_.size() && !breaks_line(stop + 1)) {
        stop += 2;
      } else {
        break;
      }
    }
    if (stop != at_) return emit(quoted_text, stop - at_);
    if (starts_sequence(at_)) return sequence();
    if (text_[at_] == '\\') return emit(invalid, 1);
    if (text_[at_] == '"') {
      frames_.pop_back();
      return emit(close_quote, 1);
    }
    while (breaks_line(stop)) ++stop;
    emit(quoted_newline, stop - at_);
  }

  void heredoc() {
    if (text_[at_ - 1] == '\n') {
      std::string_view line = text_.substr(at_, text_.find('\n', at_) - at_);
      if (line.ends_with('\r')) line.remove_suffix(1);
      if (trim(line) == frames_.back().marker) {
        frames_.pop_back();
        return emit(close_heredoc, line.size());
      }
    }
    raw();
  }

  void raw() {
    if (starts_sequence(at_)) return sequence();
    std::size_t stop = at_;
    while (stop < text_.size() && !starts_sequence(stop)) {
      const bool last = text_[stop] == '\n';
      stop += text_step(stop);
      if (last) break;
    }
    emit(raw_text, stop - at_);
  }

  std::string_view text_;
  std::size_t at_ = 0;
  bool comments_can_close_ = true;  // Spares a search to the end for each unclosed `/*`.
  std::vector<Frame> frames_;
  std::vector<Token> tokens_;
};

}  // namespace

std::vector<Token> scan(std::string_view text, ScanMode mode) { return Scanner(text).run(mode); }

}  // namespace loam::hcl

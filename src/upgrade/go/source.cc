#include "upgrade/go/source.h"

#include <algorithm>
#include <cctype>

#include "base/strings.h"

namespace loam::upgrade::go {
namespace {

bool is_word_byte(unsigned char c) { return std::isalnum(c) != 0 || c == '_' || c >= 0x80; }

bool is_word(std::string_view token) {
  return !token.empty() && is_word_byte(static_cast<unsigned char>(token.front()));
}

bool is_go_string(std::string_view token) {
  return token.size() >= 2 && (token.front() == '"' || token.front() == '`');
}

/// Gives words, literals and single signs, with ";" wherever a line ends a statement.
class Tokens {
 public:
  explicit Tokens(std::string_view text) : rest_(text) {
    if (rest_.starts_with("\xEF\xBB\xBF")) rest_.remove_prefix(3);
    next();
  }

  /// Empty at the end.
  [[nodiscard]] std::string_view peek() const { return token_; }
  bool accept(std::string_view wanted) { return token_ == wanted && !next().empty(); }

  std::string_view next() {
    const std::string_view given = token_;
    const bool may_end = is_word(given) || given.find_first_of(")]}\"`'") == 0;
    if (skip_space() && may_end) {
      token_ = ";";
    } else {
      token_ = rest_.substr(0, token_length());
      rest_.remove_prefix(token_.size());
    }
    return given;
  }

  /// The next token, or for an opening bracket that one, after skipping all that it encloses.
  std::string_view next_group() {
    const std::string_view first = token_;
    int depth = 0;
    do {
      const std::string_view token = next();
      if (token.find_first_of("([{") == 0) ++depth;
      if (token.find_first_of(")]}") == 0) --depth;
    } while (depth > 0 && !token_.empty());
    return first;
  }

 private:
  /// Gives whether a line has ended.
  bool skip_space() {
    const std::string_view before = rest_;
    const auto drop = [&](std::size_t count) {
      rest_.remove_prefix(std::min(count, rest_.size()));
    };
    while (true) {
      drop(rest_.find_first_not_of(" \t\r\n"));
      if (rest_.starts_with("//")) {
        drop(rest_.find('\n'));
      } else if (rest_.starts_with("/*")) {
        drop(rest_.find("*/", 2));
        drop(2);
      } else {
        return before.substr(0, before.size() - rest_.size()).find('\n') != std::string_view::npos;
      }
    }
  }

  [[nodiscard]] std::size_t token_length() const {
    if (is_word(rest_)) {
      return static_cast<std::size_t>(std::ranges::find_if_not(rest_, is_word_byte) -
                                      rest_.begin());
    }
    if (rest_.substr(0, 1).find_first_of("\"`'") != 0) return 1;
    std::size_t at = 1;
    while (at < rest_.size() && rest_[at] != rest_[0]) {
      at += rest_[at] == '\\' && rest_[0] != '`' ? 2U : 1U;
    }
    return at + 1;
  }

  std::string_view rest_;
  std::string_view token_;
};

}  // namespace

std::vector<ImportSpec> read_imports(std::string_view text) {
  std::vector<ImportSpec> imports;
  Tokens tokens(text);
  if (!tokens.accept("package")) return imports;
  tokens.next();
  while (tokens.accept(";") && tokens.accept("import")) {
    const std::string_view end = tokens.accept("(") ? ")" : ";";
    while (!tokens.peek().empty() && tokens.peek() != end) {
      const std::string_view token = tokens.next();
      if (!is_go_string(token)) continue;
      imports.push_back({std::string(token.substr(1, token.size() - 2)),
                         static_cast<std::size_t>(token.data() - text.data()) + 1});
    }
    tokens.accept(")");
  }
  return imports;
}

bool is_ignored(std::string_view text) {
  const std::string_view first = Tokens(text).peek();
  const std::string_view header =
      first.empty() ? text : text.substr(0, static_cast<std::size_t>(first.data() - text.data()));
  return std::ranges::any_of(split(header, '\n'), [](std::string_view line) {
    return trim(line) == "//go:build ignore" || trim(line) == "// +build ignore";
  });
}

class MethodSets::Reader {
 public:
  Reader(std::string_view text, std::map<std::string, Type>& types)
      : tokens_(text), types_(types) {}

  void read() {
    while (!tokens_.peek().empty()) {
      if (tokens_.accept("func")) {
        read_method();
      } else if (tokens_.accept("type")) {
        read_types();
      }
      skip_statement();
    }
  }

 private:
  [[nodiscard]] bool at_closer() const {
    return tokens_.peek().empty() || tokens_.peek() == ")" || tokens_.peek() == "}";
  }

  /// Takes at least one token.
  void skip_statement() {
    while (tokens_.next_group() != ";" && !at_closer()) {
    }
  }

  void read_method() {
    if (!tokens_.accept("(")) return;
    std::string_view receiver;
    while (!at_closer()) {
      if (const std::string_view token = tokens_.next_group(); is_word(token)) receiver = token;
    }
    if (tokens_.accept(")")) types_[std::string(receiver)].methods.emplace(tokens_.peek());
  }

  void read_types() {
    if (!tokens_.accept("(")) {
      read_type();
      return;
    }
    while (!at_closer()) {
      read_type();
      if (!at_closer()) skip_statement();
    }
  }

  void read_type() {
    Type& type = types_[std::string(tokens_.next())];
    const bool is_alias = tokens_.accept("=");
    const bool is_interface = tokens_.accept("interface");
    if (!is_interface && !tokens_.accept("struct")) {
      if (is_alias) type.embedded.emplace_back(tokens_.peek());
      return;
    }
    tokens_.accept("{");
    while (!at_closer()) {
      tokens_.accept("*");
      const std::string_view name = tokens_.next_group();
      if (is_interface && tokens_.peek() == "(") type.methods.emplace(name);
      if (at_closer() || tokens_.peek() == ";" || is_go_string(tokens_.peek())) {
        type.embedded.emplace_back(name);
      }
      if (!at_closer()) skip_statement();
    }
    tokens_.accept("}");
  }

  Tokens tokens_;
  std::map<std::string, Type>& types_;
};

void MethodSets::read(std::string_view text) { Reader(text, types_).read(); }

std::set<std::string> MethodSets::methods(const std::string& type) const {
  std::set<std::string> all;
  std::set<std::string> seen;
  for (std::vector<std::string> pending{type}; !pending.empty();) {
    const auto found = types_.find(pending.back());
    pending.pop_back();
    if (found == types_.end() || !seen.insert(found->first).second) continue;
    all.insert(found->second.methods.begin(), found->second.methods.end());
    pending.insert(pending.end(), found->second.embedded.begin(), found->second.embedded.end());
  }
  return all;
}

}  // namespace loam::upgrade::go

#include "server/api/lists/filter.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "base/strings.h"
#include "server/api/context.h"

namespace loam::server::api {
namespace {

constexpr std::size_t longest_filter = 2000;
constexpr int deepest_filter = 32;

/// A `*` in `pattern` stands for any text.
bool fits_wildcards(std::string_view text, std::string_view pattern) {
  const std::vector<std::string_view> parts = split(pattern, '*');
  if (parts.size() == 1) return text == pattern;
  if (!text.starts_with(parts.front())) return false;
  text.remove_prefix(parts.front().size());
  for (std::size_t i = 1; i + 1 < parts.size(); ++i) {
    const std::size_t found = text.find(parts[i]);
    if (found == std::string_view::npos) return false;
    text.remove_prefix(found + parts[i].size());
  }
  return text.ends_with(parts.back());
}

}  // namespace

class Filter::Parser {
 public:
  Parser(const Shape& record, std::string_view text) : record_(record), rest_(text) {}

  Node whole() {
    if (rest_.size() > longest_filter) {
      refuse_argument(fmt::format("The filter is longer than {} bytes.", longest_filter));
    }
    skip_space();
    if (rest_.empty()) return {};
    Node node = conjunction(0);
    if (!rest_.empty()) fail("closes a parenthesis that is not open");
    return node;
  }

 private:
  [[noreturn]] void fail(std::string_view problem) const {
    refuse_argument(
        fmt::format("The filter {}, at {}. Write it as in `state = ACTIVE AND "
                    "labels.team:*`.",
                    problem, rest_.empty() ? "its end" : excerpt(rest_)));
  }

  void skip_space() { rest_.remove_prefix(std::min(rest_.find_first_not_of(space), rest_.size())); }

  bool take(std::string_view symbol) {
    if (!rest_.starts_with(symbol)) return false;
    rest_.remove_prefix(symbol.size());
    skip_space();
    return true;
  }

  bool take_keyword(std::string_view word) {
    return rest_.substr(0, rest_.find_first_of(" \t\r\n(")) == word && take(word);
  }

  static Node negated(Node node) {
    Node negation{.test = Test::negation};
    negation.operands.push_back(std::move(node));
    return negation;
  }

  static Node simplified(Node node) {
    return node.operands.size() == 1 ? std::move(node.operands[0]) : std::move(node);
  }

  /// Terms that merely follow each other must all hold, too.
  Node conjunction(int depth) {
    Node node{.test = Test::all};
    do {
      node.operands.push_back(disjunction(depth));
    } while (take_keyword("AND") || (!rest_.empty() && !rest_.starts_with(')')));
    return node;
  }

  /// In AIP-160, OR binds tighter than AND.
  Node disjunction(int depth) {
    Node node{.test = Test::any};
    do {
      node.operands.push_back(term(depth));
    } while (take_keyword("OR"));
    return simplified(std::move(node));
  }

  Node term(int depth) {
    if (depth > deepest_filter) fail("is nested too deeply");
    if (take_keyword("NOT") || take("-")) return negated(term(depth + 1));
    if (!take("(")) return restriction();
    Node node = conjunction(depth + 1);
    if (!take(")")) fail("leaves a parenthesis open");
    return simplified(std::move(node));
  }

  /// Quoted, or up to space or one of `ends`.
  std::string word(std::string_view ends) {
    std::string text;
    if (rest_.starts_with('"') || rest_.starts_with('\'')) {
      std::size_t i = 1;
      for (; i < rest_.size() && rest_[i] != rest_[0]; ++i) {
        if (rest_[i] == '\\' && i + 1 < rest_.size()) ++i;
        text += rest_[i];
      }
      if (i >= rest_.size()) fail("leaves a quote open");
      rest_.remove_prefix(i + 1);
      return text;
    }
    text = rest_.substr(0, std::min(rest_.find_first_of(space), rest_.find_first_of(ends)));
    if (text.empty()) fail("lacks a field or a value");
    if (rest_.substr(text.size()).starts_with('(')) fail("has a function, which is not supported");
    rest_.remove_prefix(text.size());
    return text;
  }

  Node restriction() {
    const std::string_view start = rest_;
    std::vector<std::string> names;
    do {
      names.push_back(word(".()<>=!:"));
    } while (take("."));
    skip_space();
    for (const std::string_view symbol : {"<=", ">=", "!=", "<", ">", "=", ":"}) {
      if (take(symbol)) return comparison(FieldPath(record_, names), symbol);
    }
    rest_ = start;
    fail("has a word without a comparison, and searching all fields is not supported");
  }

  Node comparison(FieldPath field, std::string_view symbol) {
    if (rest_.starts_with('(')) fail("has a group of values, which is not supported");
    Node node{.test = Test::equal, .literal = word("()")};
    skip_space();
    if (symbol == ":" && node.literal == "*") {
      node.test = Test::present;
    } else if (symbol == ":" && field.shape().kind == Shape::Kind::map) {
      node.test = Test::has_key;
    } else if (field.is_composite()) {
      refuse_argument(fmt::format("{0} has parts. Filter by one, or by {0}:*.", field.text()));
    } else if (field.is_repeated() && symbol != ":") {
      refuse_argument(fmt::format("{0} is repeated. Filter it as {0}:VALUE.", field.text()));
    } else {
      node.key = field.sort_key_of_literal(node.literal);
      if (symbol == "<" || symbol == ">=") node.test = Test::less;
      if (symbol == ">" || symbol == "<=") node.test = Test::greater;
    }
    node.field = std::move(field);
    return symbol.size() == 2 ? negated(std::move(node)) : std::move(node);  // !=, <= and >=
  }

  static constexpr std::string_view space = " \t\r\n";
  const Shape& record_;
  std::string_view rest_;
};

Filter::Filter(const Shape& record, std::string_view text) : root_(Parser(record, text).whole()) {}

bool Filter::Node::holds_for(const Json& value) const {
  switch (test) {
    case Test::present: return !value.is_null();
    case Test::has_key: return value.find(literal) != nullptr;
    case Test::less: return field->sort_key(value.text()) < key;
    case Test::greater: return field->sort_key(value.text()) > key;
    default: return fits_wildcards(field->sort_key(value.text()), key);
  }
}

bool Filter::Node::matches(const Json& record) const {
  const auto holds = [&](const Node& operand) { return operand.matches(record); };
  if (test == Test::all) return std::all_of(operands.begin(), operands.end(), holds);
  if (test == Test::any) return std::any_of(operands.begin(), operands.end(), holds);
  if (test == Test::negation) return !holds(operands[0]);
  const std::vector<const Json*> values = field->find_in(record);
  // Empty fields are not shown, so one that is absent compares as empty.
  if (values.empty()) return !field->is_repeated() && holds_for(Json());
  return std::any_of(values.begin(), values.end(),
                     [&](const Json* value) { return holds_for(*value); });
}

std::string Filter::demanded_value(std::string_view field) const {
  for (const Node& node : root_.operands) {
    if (node.test == Test::equal && node.field->text() == field &&
        node.literal.find('*') == std::string::npos) {
      return node.literal;
    }
  }
  return {};
}

}  // namespace loam::server::api

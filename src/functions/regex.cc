#include <utf8proc.h>

#include <algorithm>
#include <utility>

#include "base/unicode.h"
#include "functions/families.h"
#include "functions/pattern.h"
#include "functions/support.h"
#include "functions/text.h"

namespace loam::functions {
namespace {

std::string invalid_pattern(const Failure& failure) {
  return "the regular expression is invalid: " + failure.message;
}

/// A string without groups, a tuple for unnamed groups and an object for named ones.
Type match_type(PatternCache& patterns, const Value& source) {
  if (!source.is_known()) return Type::dynamic();
  const auto pattern = patterns.get(source.as_string());
  if (!*pattern) throw CallError(0, invalid_pattern(pattern->error()));
  std::vector<std::string> names = (*pattern)->group_names();
  if (names.empty()) return Type::string();
  std::sort(names.begin(), names.end());
  if (names.back().empty()) return Type::tuple(std::vector(names.size(), Type::string()));
  if (names.front().empty()) throw CallError(0, "groups must be all named or all unnamed");

  names.erase(std::unique(names.begin(), names.end()), names.end());
  std::vector<TypeAttribute> attributes;
  attributes.reserve(names.size());
  for (std::string& name : names) attributes.push_back({std::move(name), Type::string()});
  return Type::object(std::move(attributes));
}

Value match_value(const Pattern& pattern, const Captures& captures) {
  const auto group = [&](std::size_t index) {
    return captures[index] ? string_value(*captures[index]) : Value::null(Type::string());
  };
  const std::vector<std::string>& names = pattern.group_names();
  if (names.empty()) return group(0);
  if (names.front().empty()) {
    std::vector<Value> elements(names.size());
    for (std::size_t i = 0; i < names.size(); ++i) elements[i] = group(i + 1);
    return Value::tuple(std::move(elements));
  }
  std::vector<Value::Entry> entries(names.size());
  for (std::size_t i = 0; i < names.size(); ++i) entries[i] = {names[i], group(i + 1)};
  return Value::object(std::move(entries));
}

/// The pattern is valid, since `match_type` has seen it.
std::vector<Value> find_matches(PatternCache& patterns, const Call& call, bool only_first) {
  const auto entry = patterns.get(call[0].as_string());
  const Pattern& pattern = **entry;
  std::vector<Value> matches;
  std::size_t bytes = 0;
  pattern.each_match(call[1].as_string(), [&](const Captures& captures) {
    check_element_count((matches.size() + 1) * captures.size());
    for (const auto& capture : captures) bytes += capture ? capture->size() : 0;
    check_string_size(bytes);
    matches.push_back(match_value(pattern, captures));
    return !only_first;
  });
  return matches;
}

Value run_regex(PatternCache& patterns, const Call& call) {
  const std::vector<Value> matches = find_matches(patterns, call, true);
  if (matches.empty()) throw CallError("the pattern matches no part of the string");
  return matches.front();
}

bool is_word_character(char32_t code_point) {
  const std::string_view category =
      utf8proc_category_string(static_cast<utf8proc_int32_t>(code_point));
  return code_point == '_' || category.starts_with('L') || category == "Nd";
}

/// Reads the `name` or `{name}` after a dollar sign. Empty, with `rest` unchanged, if malformed.
std::string_view read_group_reference(std::string_view& rest) {
  std::string_view text = rest;
  const bool braced = consume(text, "{");
  std::size_t end = 0;
  while (end < text.size()) {
    std::size_t next = end;
    if (!is_word_character(next_code_point(text, next))) break;
    end = next;
  }
  const std::string_view name = text.substr(0, end);
  text.remove_prefix(end);
  if (name.empty() || (braced && !consume(text, "}"))) return {};
  rest = text;
  return name;
}

std::string_view captured_text(const Pattern& pattern, const Captures& captures,
                               std::string_view name) {
  const auto number = parse_unsigned(name);
  if (number && (name.size() == 1 || name[0] != '0')) {
    return *number < captures.size() ? captures[*number].value_or("") : "";
  }
  for (std::size_t i = 1; i < captures.size(); ++i) {
    if (captures[i] && pattern.group_names()[i - 1] == name) return *captures[i];
  }
  return "";
}

void append_replacement(std::string& out, std::string_view rest, const Pattern& pattern,
                        const Captures& captures) {
  while (!rest.empty()) {
    const std::string_view literal = rest.substr(0, rest.find('$'));
    append_bounded(out, literal);
    rest.remove_prefix(literal.size());
    if (!consume(rest, "$")) break;
    const std::string_view name = consume(rest, "$") ? "" : read_group_reference(rest);
    append_bounded(out, name.empty() ? "$" : captured_text(pattern, captures, name));
  }
}

Value run_replace(PatternCache& patterns, const Call& call) {
  const std::string_view text = call[0].as_string();
  const std::string_view from = call[1].as_string();
  const std::string_view to = call[2].as_string();
  if (from.size() < 2 || !from.starts_with('/') || !from.ends_with('/')) {
    return Value::string(replace_text(text, from, to));
  }

  const auto entry = patterns.get(from.substr(1, from.size() - 2));
  if (!*entry) throw CallError(invalid_pattern(entry->error()));
  std::string out;
  std::size_t copied = 0;
  (*entry)->each_match(text, [&](const Captures& captures) {
    const std::size_t begin =
        text.empty() ? 0 : static_cast<std::size_t>(captures[0]->data() - text.data());
    out += text.substr(copied, begin - copied);
    append_replacement(out, to, **entry, captures);
    copied = begin + captures[0]->size();
    return true;
  });
  append_bounded(out, text.substr(copied));
  return Value::string(std::move(out));
}

}  // namespace

Family regex_functions(PatternCache& patterns) {
  Family family{"Regular expressions"};
  family
      .add("regex",
           "The first match of an RE2 pattern: a string, a tuple of its groups, or an object of "
           "its named groups. No match is an error.")
      .takes_string("pattern")
      .takes_string("string")
      .typed_by([&](Arguments arguments) { return match_type(patterns, arguments[0]); })
      .gives(Type::dynamic(), [&](const Call& call) { return run_regex(patterns, call); });
  family.add("regexall", "Every match of a pattern, each as `regex` would give it.")
      .takes_string("pattern")
      .takes_string("string")
      .typed_by([&](Arguments arguments) { return Type::list(match_type(patterns, arguments[0])); })
      .gives(Type::list(Type::dynamic()), [&](const Call& call) {
        return Value::list(call.result_type.element(), find_matches(patterns, call, false));
      });
  family
      .add("replace",
           "Replaces every `substr`. Between slashes it is a pattern, and `replace` can then name "
           "groups as `$1` or `$name`.")
      .takes_string("str")
      .takes_string("substr")
      .takes_string("replace")
      .gives(Type::string(), [&](const Call& call) { return run_replace(patterns, call); });
  return family;
}

}  // namespace loam::functions

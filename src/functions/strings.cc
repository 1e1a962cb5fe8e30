#include <fmt/core.h>
#include <utf8proc.h>

#include <algorithm>
#include <cstring>
#include <utility>

#include "base/unicode.h"
#include "functions/families.h"
#include "functions/support.h"
#include "functions/text.h"

namespace loam::functions {
namespace {

using CaseMapping = utf8proc_int32_t (*)(utf8proc_int32_t);

char32_t change_case(char32_t letter, CaseMapping mapping) {
  constexpr char32_t sharp_s = 0xdf;  // utf8proc gives it a capital; Unicode's tables do not.
  if (letter == sharp_s) return letter;
  return static_cast<char32_t>(mapping(static_cast<utf8proc_int32_t>(letter)));
}

Value in_case(std::string_view text, CaseMapping mapping) {
  std::string out;
  out.reserve(text.size());
  for (std::size_t at = 0; at < text.size();) {
    append_code_point(out, change_case(next_code_point(text, at), mapping));
  }
  return Value::string(std::move(out));
}

Value run_lower(const Call& call) { return in_case(call[0].as_string(), utf8proc_tolower); }
Value run_upper(const Call& call) { return in_case(call[0].as_string(), utf8proc_toupper); }

bool separates_words(char32_t code_point) {
  if (code_point > 0x7f) return is_space(code_point);
  const auto c = static_cast<char>(code_point);
  return !is_letter(c) && !is_digit(c) && c != '_';
}

Value run_title(const Call& call) {
  const std::string_view text = call[0].as_string();
  std::string out;
  bool starts_word = true;
  for (std::size_t at = 0; at < text.size();) {
    const char32_t code_point = next_code_point(text, at);
    append_code_point(out, starts_word ? change_case(code_point, utf8proc_totitle) : code_point);
    starts_word = separates_words(code_point);
  }
  return Value::string(std::move(out));
}

Value trimmed(std::string_view text, const std::function<bool(char32_t)>& unwanted) {
  std::size_t begin = text.size();
  std::size_t end = text.size();
  for (std::size_t at = 0; at < text.size();) {
    const std::size_t start = at;
    if (unwanted(next_code_point(text, at))) continue;
    begin = std::min(begin, start);
    end = at;
  }
  return string_value(text.substr(begin, end - begin));
}

Value run_trimspace(const Call& call) { return trimmed(call[0].as_string(), is_space); }

Value run_trim(const Call& call) {
  const std::string_view cutset = call[1].as_string();
  std::vector<char32_t> unwanted;
  for (std::size_t at = 0; at < cutset.size();) unwanted.push_back(next_code_point(cutset, at));
  std::sort(unwanted.begin(), unwanted.end());
  return trimmed(call[0].as_string(), [&](char32_t code_point) {
    return std::binary_search(unwanted.begin(), unwanted.end(), code_point);
  });
}

Value run_trimprefix(const Call& call) {
  std::string_view text = call[0].as_string();
  return consume(text, call[1].as_string()) ? string_value(text) : call[0];
}

Value run_trimsuffix(const Call& call) {
  const std::string_view text = call[0].as_string();
  const std::string_view suffix = call[1].as_string();
  if (!text.ends_with(suffix)) return call[0];
  return string_value(text.substr(0, text.size() - suffix.size()));
}

Value run_chomp(const Call& call) {
  const std::string_view text = call[0].as_string();
  return string_value(text.substr(0, text.find_last_not_of("\r\n") + 1));
}

Value run_startswith(const Call& call) {
  const std::string_view wanted = call[1].as_string();
  const std::string_view text =
      call[0].is_known() ? call[0].as_string() : call[0].refinement().prefix;
  if (!call[0].is_known() && text.size() < wanted.size()) return Value::unknown(Type::boolean());
  return Value::boolean(text.starts_with(wanted));
}

Value run_endswith(const Call& call) {
  return Value::boolean(call[0].as_string().ends_with(call[1].as_string()));
}

Value run_strcontains(const Call& call) {
  return Value::boolean(find_text(call[0].as_string(), call[1].as_string(), 0) !=
                        std::string_view::npos);
}

Value run_strrev(const Call& call) {
  const std::string_view text = call[0].as_string();
  std::string out(text.size(), '\0');
  for (std::size_t at = 0; at < text.size();) {
    const std::size_t next = next_grapheme(text, at);
    std::memcpy(&out[text.size() - next], &text[at], next - at);
    at = next;
  }
  return Value::string(std::move(out));
}

Value run_substr(const Call& call) {
  std::string_view text = call[0].as_string();
  std::int64_t offset = whole_number(call[1], "the offset");
  const std::int64_t length = whole_number(call[2], "the length");
  // After an offset from the end, OpenTofu takes a length of zero to mean the rest.
  if (offset >= 0 && length == 0) return string_value("");
  if (offset < 0) offset += static_cast<std::int64_t>(count_graphemes(text));
  if (offset > 0)
    text.remove_prefix(first_graphemes(text, static_cast<std::size_t>(offset)).size());
  return string_value(length > 0 ? first_graphemes(text, static_cast<std::size_t>(length)) : text);
}

Value run_split(const Call& call) {
  const std::string_view separator = call[0].as_string();
  const std::string_view text = call[1].as_string();
  std::vector<Value> parts;
  std::size_t at = 0;
  const auto add_part = [&](std::size_t end) {
    check_element_count(parts.size() + 1);
    parts.push_back(string_value(text.substr(at, end - at)));
    at = end + separator.size();
  };
  if (separator.empty()) {
    while (at < text.size()) add_part(after_code_point(text, at));
  } else {
    while (at <= text.size()) add_part(std::min(find_text(text, separator, at), text.size()));
  }
  return string_list(std::move(parts));
}

Value run_join(const Call& call) {
  const Arguments lists = call.arguments.subspan(1);
  if (lists.empty()) throw CallError("at least one list is needed");
  for (const Value& list : lists) {
    if (!list.is_wholly_known()) return unknown_string();
  }
  std::string out;
  std::string_view separator;
  for (std::size_t i = 0; i < lists.size(); ++i) {
    for (const Value& element : lists[i].elements()) {
      if (element.is_null()) {
        throw CallError(i + 1, fmt::format("element {} is null; compact() drops nulls",
                                           &element - lists[i].elements().data()));
      }
      append_bounded(out, std::exchange(separator, call[0].as_string()));
      append_bounded(out, element.as_string());
    }
  }
  return Value::string(std::move(out));
}

Value run_indent(const Call& call) {
  const std::int64_t spaces = whole_number(call[0], "the number of spaces");
  if (spaces < 0) throw CallError("the number of spaces cannot be negative");
  const auto width = static_cast<std::size_t>(spaces);
  check_string_size(width);
  return Value::string(replace_text(call[1].as_string(), "\n", "\n" + std::string(width, ' ')));
}

void add_trimming_functions(Family& family) {
  const Type string = Type::string();
  family.add("chomp", "Drops line ends from the end.").takes_string("str").gives(string, run_chomp);
  family.add("trim", "Drops any of the characters in `cutset` from both ends.")
      .takes_string("str")
      .takes_string("cutset")
      .gives(string, run_trim);
  family.add("trimprefix", "Drops `prefix` once from the start, if it is there.")
      .takes_string("str")
      .takes_string("prefix")
      .gives(string, run_trimprefix);
  family.add("trimspace", "Drops Unicode white space from both ends.")
      .takes_string("str")
      .gives(string, run_trimspace);
  family.add("trimsuffix", "Drops `suffix` once from the end, if it is there.")
      .takes_string("str")
      .takes_string("suffix")
      .gives(string, run_trimsuffix);
}

}  // namespace

Family string_functions() {
  Family family{"Strings"};
  const Type string = Type::string();
  family.add("endswith", "Whether the string ends with `suffix`.")
      .takes_string("str")
      .takes_string("suffix")
      .gives(Type::boolean(), run_endswith);
  family.add("indent", "Puts `spaces` spaces before every line but the first.")
      .takes_number("spaces")
      .takes_string("str")
      .gives(string, run_indent);
  family.add("join", "Joins the elements of one or more lists, with `separator` between them.")
      .takes_string("separator")
      .takes_more("lists", Type::list(string))
      .gives(string, run_join);
  family.add("lower", "Puts all letters in lower case.")
      .takes_string("str")
      .gives(string, run_lower);
  family.add("split", "Cuts the string at each `separator`, or into code points if that is empty.")
      .takes_string("separator")
      .takes_string("str")
      .gives(Type::list(string), run_split);
  family.add("startswith", "Whether the string starts with `prefix`.")
      .takes_string("str", Allow::unknown)
      .takes_string("prefix")
      .gives(Type::boolean(), run_startswith);
  family.add("strcontains", "Whether `substr` occurs in the string.")
      .takes_string("str")
      .takes_string("substr")
      .may_give_null()
      .gives(Type::boolean(), run_strcontains);
  family.add("strrev", "The characters in reverse order.")
      .takes_string("str")
      .gives(string, run_strrev);
  family
      .add("substr",
           "Takes `length` characters from `offset`. A negative offset counts from the end, and a "
           "negative length takes the rest.")
      .takes_string("str")
      .takes_number("offset")
      .takes_number("length")
      .gives(string, run_substr);
  family.add("title", "Puts the first letter of each word in upper case.")
      .takes_string("str")
      .gives(string, run_title);
  family.add("upper", "Puts all letters in upper case.")
      .takes_string("str")
      .gives(string, run_upper);
  add_trimming_functions(family);
  return family;
}

}  // namespace loam::functions

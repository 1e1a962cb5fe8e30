#include "hcl/write.h"

#include <algorithm>

#include "base/strings.h"
#include "base/unicode.h"

namespace loam::hcl {
namespace {

/// Whether a value is written on one line. Only an object with members needs more.
bool fits_one_line(const Value& value) {
  if (value.type().is_keyed()) return value.size() == 0;
  return std::ranges::all_of(value.elements(), fits_one_line);
}

void append_expression(std::string& out, const Value& value, std::size_t indent, ForKey for_key);

/// One `key = value` for each member, laid out as `fmt` would: neighbours that fit on one line
/// have their equals signs aligned.
void append_assignments(std::string& out, const Value& keyed, std::size_t indent, ForKey for_key) {
  std::vector<std::string> keys;
  keys.reserve(keyed.size());
  for (std::size_t i = 0; i < keyed.size(); ++i) {
    const std::string_view key = keyed.key(i);
    const bool reads_as_loop = key == "for" && i == 0 && indent != 0 && for_key == ForKey::quoted;
    keys.push_back(is_identifier(key) && !reads_as_loop ? std::string(key) : quote_hcl(key));
  }
  const auto members = keyed.elements();
  for (std::size_t first = 0; first < members.size();) {
    std::size_t end = first + 1;
    if (fits_one_line(members[first])) {
      while (end < members.size() && fits_one_line(members[end])) ++end;
    }
    std::size_t width = 0;
    for (std::size_t i = first; i < end; ++i) width = std::max(width, count_graphemes(keys[i]));
    for (; first < end; ++first) {
      out.append(indent, ' ').append(keys[first]);
      out.append(width - count_graphemes(keys[first]), ' ').append(" = ");
      append_expression(out, members[first], indent, for_key);
      out += '\n';
    }
  }
}

void append_expression(std::string& out, const Value& value, std::size_t indent, ForKey for_key) {
  if (value.is_null()) {
    out += "null";
  } else if (value.is(TypeKind::boolean)) {
    out += value.is_true() ? "true" : "false";
  } else if (value.is(TypeKind::number)) {
    out += value.as_number().text();
  } else if (value.is(TypeKind::string)) {
    out += quote_hcl(value.as_string());
  } else if (value.type().is_sequence()) {
    out += '[';
    for (std::size_t i = 0; i < value.size(); ++i) {
      if (i != 0) out += ", ";
      append_expression(out, value.elements()[i], indent, for_key);
    }
    out += ']';
  } else if (value.size() == 0) {
    out += "{}";
  } else {
    out += "{\n";
    append_assignments(out, value, indent + 2, for_key);
    out.append(indent, ' ') += '}';
  }
}

}  // namespace

std::string write_literal(const Value& value, ForKey for_key) {
  std::string text;
  append_expression(text, value, 0, for_key);
  return text;
}

std::string write_assignments(const Value& keyed, ForKey for_key) {
  std::string text;
  append_assignments(text, keyed, 0, for_key);
  return text;
}

}  // namespace loam::hcl

#include "functions/printf.h"

#include <fmt/core.h>

#include <algorithm>
#include <optional>
#include <stdexcept>

#include "base/json.h"
#include "base/unicode.h"
#include "functions/support.h"
#include "functions/text.h"
#include "value/convert.h"
#include "value/json_codec.h"

namespace loam::functions {
namespace {

/// `%` flags width `.` precision `[` argument `]` letter
struct Verb {
  std::size_t offset = 0;
  std::string_view flags;
  std::size_t width = 0;
  std::optional<std::size_t> precision;
  std::optional<std::size_t> argument;  // From 1.
  char letter = 0;

  [[nodiscard]] bool has(char flag) const { return flags.find(flag) != std::string_view::npos; }
  [[noreturn]] void fail(std::string_view problem) const {
    throw CallError(fmt::format("the verb at offset {} of the format {}", offset, problem));
  }
};

std::size_t read_verb_size(std::string_view& rest) {
  const std::string_view digits = consume_digits(rest);
  const std::size_t size = digits.empty() ? 0 : parse_unsigned(digits).value_or(SIZE_MAX);
  check_string_size(size);
  return size;
}

/// `rest` starts after the `%`.
Verb read_verb(std::string_view& rest, std::size_t offset) {
  Verb verb{.offset = offset, .flags = rest.substr(0, rest.find_first_not_of("0#-+ "))};
  rest.remove_prefix(verb.flags.size());
  verb.width = read_verb_size(rest);
  if (consume(rest, ".")) verb.precision = read_verb_size(rest);
  if (consume(rest, "[")) {
    if (!rest.starts_with('0')) verb.argument = parse_unsigned(consume_digits(rest));
    if (!verb.argument || !consume(rest, "]")) verb.fail("needs an index from 1 between [ and ]");
  }
  if (rest.empty() || !is_letter(rest.front())) {
    verb.fail("does not end in a letter; write %% for a percent sign");
  }
  verb.letter = rest.front();
  rest.remove_prefix(1);
  return verb;
}

Value verb_operand(const Verb& verb, const Value& value, Type type) {
  if (value.is_null()) verb.fail("cannot show null; only %v can");
  ValueResult result = convert(value, type);
  if (!result) verb.fail(fmt::format("needs a {}", type.friendly_name()));
  return *std::move(result);
}

std::string padded_text(const Verb& verb, std::string text) {
  const std::size_t length = verb.width == 0 ? 0 : count_graphemes(text);
  if (length >= verb.width) return text;
  text.insert(verb.has('-') ? text.size() : 0, verb.width - length, verb.has('0') ? '0' : ' ');
  return text;
}

std::string sign_text(const Verb& verb, bool negative) {
  if (negative) return "-";
  if (verb.has('+')) return "+";
  return verb.has(' ') ? " " : "";
}

/// Zeros go between the `lead` (the sign and base) and the digits; spaces go outside.
std::string padded_number(const Verb& verb, const std::string& lead, const std::string& digits,
                          bool with_zeros) {
  const std::size_t missing = verb.width - std::min(verb.width, lead.size() + digits.size());
  if (with_zeros) return lead + std::string(missing, '0') + digits;
  const std::string spaces(missing, ' ');
  return verb.has('-') ? lead + digits + spaces : spaces + lead + digits;
}

std::string integer_verb(const Verb& verb, const Number& number, int base,
                         std::string_view prefix) {
  if (!number.is_integer()) verb.fail("needs a whole number");
  if (verb.precision == 0 && number.sign() == 0) return "";
  std::string digits = number.absolute().integer_text(base);
  if (verb.letter == 'X') {
    for (char& c : digits) c = is_letter(c) ? static_cast<char>(c - 'a' + 'A') : c;
  }
  if (verb.precision > digits.size()) digits.insert(0, *verb.precision - digits.size(), '0');
  std::string lead = sign_text(verb, number.sign() < 0);
  if (verb.has('#')) lead += prefix;
  return padded_number(verb, lead, digits, verb.has('0') && !verb.has('-') && !verb.precision);
}

std::string float_verb(const Verb& verb, const Number& number) {
  constexpr std::size_t most_digits = 1'000'000;
  if (verb.precision > most_digits) verb.fail("asks for more than a million digits");
  if (number.is_infinite()) {
    const char* positive = verb.has(' ') ? " " : "+";
    return padded_number(verb, number.sign() < 0 ? "-" : positive, "Inf", false);
  }
  const int usual = verb.letter == 'g' || verb.letter == 'G' ? -1 : 6;
  std::string digits =
      number.text(verb.letter, verb.precision ? static_cast<int>(*verb.precision) : usual);
  const bool negative = digits.starts_with('-');
  if (negative) digits.erase(0, 1);
  return padded_number(verb, sign_text(verb, negative), digits, verb.has('0'));
}

std::string string_verb(const Verb& verb, std::string_view text) {
  if (verb.precision > 0) text = first_graphemes(text, *verb.precision);
  if (verb.letter == 's') return padded_text(verb, std::string(text));
  std::string quoted;
  append_json_string(quoted, text);
  return padded_text(verb, std::move(quoted));
}

std::string general_verb(const Verb& verb, const Value& value) {
  if (!verb.has('#') && !value.is_null()) {
    if (value.is(TypeKind::string)) return padded_text(verb, std::string(value.as_string()));
    if (value.is(TypeKind::number)) return padded_text(verb, value.as_number().text('g', -1));
  }
  return padded_text(verb, json_text(value));
}

std::string apply_verb(const Verb& verb, const Value& value) {
  const auto number = [&] { return verb_operand(verb, value, Type::number()).as_number(); };
  switch (verb.letter) {
    case 'v': return general_verb(verb, value);
    case 't': return verb_operand(verb, value, Type::boolean()).is_true() ? "true" : "false";
    case 'b': return integer_verb(verb, number(), 2, "0b");
    case 'o': return integer_verb(verb, number(), 8, "0");
    case 'd': return integer_verb(verb, number(), 10, "");
    case 'x': return integer_verb(verb, number(), 16, "0x");
    case 'X': return integer_verb(verb, number(), 16, "0X");
    case 'e':
    case 'E':
    case 'f':
    case 'g':
    case 'G': return float_verb(verb, number());
    case 's':
    case 'q': return string_verb(verb, verb_operand(verb, value, Type::string()).as_string());
    default: verb.fail("is not one of v, t, b, o, d, x, X, e, E, f, g, G, s and q");
  }
}

/// Shared parts can make a small value huge once it is written out.
void check_written_size(const Value& value, std::size_t& bytes) {
  bytes += 2 + value.as_string().size();
  check_string_size(bytes);
  const bool keyed = value.type().is_keyed();
  for (std::size_t i = 0; i < value.size(); ++i) {
    if (keyed) bytes += value.key(i).size();
    check_written_size(value.elements()[i], bytes);
  }
}

}  // namespace

std::string format_values(std::string_view format, Arguments values) {
  std::string out;
  std::size_t previous = 0;
  std::size_t used = 0;
  for (std::string_view rest = format; !rest.empty();) {
    const std::string_view literal = rest.substr(0, rest.find('%'));
    out += literal;
    rest.remove_prefix(literal.size());
    if (consume(rest, "%%")) {
      out += '%';
    } else if (consume(rest, "%")) {
      const Verb verb = read_verb(rest, format.size() - rest.size() - 1);
      previous = verb.argument.value_or(previous + 1);
      if (previous > values.size()) verb.fail("has no argument to show");
      used = std::max(used, previous);
      append_bounded(out, apply_verb(verb, values[previous - 1]));
    }
  }
  if (used < values.size()) throw CallError(used + 1, "no verb of the format uses this argument");
  return out;
}

std::string json_text(const Value& value) {
  std::size_t bytes = 0;
  check_written_size(value, bytes);
  try {
    return value_to_json(value, value.type());
  } catch (const std::domain_error&) {
    throw CallError("JSON cannot hold an infinite number");
  }
}

}  // namespace loam::functions

#include "functions/support.h"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <limits>
#include <utility>

#include "base/hash.h"
#include "base/limits.h"
#include "value/convert.h"

namespace loam::functions {

std::int64_t whole_number(const Value& number, std::string_view name) {
  if (const auto whole = number.as_number().to_int64()) return *whole;
  throw CallError(fmt::format("{} must be a whole number that fits in 64 bits", name));
}

std::int64_t whole_argument(Arguments arguments, std::size_t index) {
  if (const auto whole = arguments[index].as_number().to_int64()) return *whole;
  throw CallError(index, "must be a whole number that fits in 64 bits");
}

void check_string_size(std::size_t bytes) {
  if (bytes <= limits::generated_string_bytes) return;
  throw CallError(fmt::format("the result would be larger than the limit of {} MiB",
                              limits::generated_string_bytes >> 20));
}

void check_element_count(std::size_t count) {
  if (count <= limits::generated_elements) return;
  throw CallError(fmt::format("the result would have more than the limit of {} elements",
                              limits::generated_elements));
}

std::size_t saturating_product(std::size_t a, std::size_t b) {
  std::size_t product = 0;
  return __builtin_mul_overflow(a, b, &product) ? std::numeric_limits<std::size_t>::max() : product;
}

void append_bounded(std::string& out, std::string_view text) {
  check_string_size(out.size() + text.size());
  out += text;
}

Value string_value(std::string_view text) { return Value::string(std::string(text)); }

Value base64_value(std::string_view bytes) {
  check_string_size(bytes.size() / 3 * 4);
  return Value::string(to_base64(bytes));
}

Value count_value(std::size_t count) { return Value::integer(static_cast<std::int64_t>(count)); }

Value string_list(std::vector<Value> strings) {
  return Value::list(Type::string(), std::move(strings));
}

Value sequence_like(Type type, std::vector<Value> elements) {
  if (type.is_collection()) return Value::list(type.element(), std::move(elements));
  return Value::tuple(std::move(elements));
}

Value unknown_string(std::string prefix) {
  return Value::unknown(Type::string(), {.not_null = true, .prefix = std::move(prefix)});
}

std::vector<Value> copy_of(std::span<const Value> values) { return {values.begin(), values.end()}; }

bool all_wholly_known(Arguments values) {
  return std::all_of(values.begin(), values.end(), std::mem_fn(&Value::is_wholly_known));
}

bool is_ordered(Type type) { return type.is(TypeKind::list) || type.is(TypeKind::tuple); }

bool has_known_length(const Value& container) {
  if (!container.is_known()) return false;
  return !container.is(TypeKind::set) || container.size() == 1 || container.is_wholly_known();
}

Value converted(const Value& value, Type type) {
  ValueResult result = convert(value, type);
  if (!result) throw CallError(result.error().text());
  return *std::move(result);
}

std::string expected_but(std::string_view wanted, const Value& given) {
  return fmt::format("expected {}, not {}", wanted,
                     given.type().is_dynamic() ? "null" : given.type().friendly_name());
}

bool consume(std::string_view& text, std::string_view prefix) {
  if (!text.starts_with(prefix)) return false;
  text.remove_prefix(prefix.size());
  return true;
}

std::string_view consume_digits(std::string_view& text) {
  const std::string_view digits = text.substr(0, text.find_first_not_of("0123456789"));
  text.remove_prefix(digits.size());
  return digits;
}

std::optional<std::uint64_t> parse_unsigned(std::string_view digits, int base) {
  std::uint64_t number = 0;
  const auto [end, error] = std::from_chars(digits.begin(), digits.end(), number, base);
  if (error != std::errc() || end != digits.end()) return std::nullopt;
  return number;
}

}  // namespace loam::functions

#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_set>
#include <vector>

#include "functions/declaration.h"
#include "value/compare.h"

// Shared by the families. Messages may quote arguments: the evaluator hides the message of any
// call that had a marked one.
namespace loam::functions {

inline constexpr const char* not_base64 = "the text is not Base64 with padding";

/// Throws an error about the call as a whole unless `number` is whole and fits 64 bits.
std::int64_t whole_number(const Value& number, std::string_view name);
/// The same, but the error is about argument `index`.
std::int64_t whole_argument(Arguments arguments, std::size_t index);

/// Refuses a result that would pass a bound of base/limits.h. Call before allocating.
void check_string_size(std::size_t bytes);
void check_element_count(std::size_t count);
/// The product, or the largest size if that overflows.
[[nodiscard]] std::size_t saturating_product(std::size_t a, std::size_t b);
/// Appends within the bound on strings.
void append_bounded(std::string& out, std::string_view text);

[[nodiscard]] Value string_value(std::string_view text);
[[nodiscard]] Value base64_value(std::string_view bytes);
[[nodiscard]] Value count_value(std::size_t count);
[[nodiscard]] Value string_list(std::vector<Value> strings);
/// A list or a tuple, as `type` says.
[[nodiscard]] Value sequence_like(Type type, std::vector<Value> elements);
[[nodiscard]] Value unknown_string(std::string prefix = {});
[[nodiscard]] std::vector<Value> copy_of(std::span<const Value> values);

[[nodiscard]] bool all_wholly_known(Arguments values);
/// A list or a tuple.
[[nodiscard]] bool is_ordered(Type type);
/// False for an unknown, and for a set whose unknown elements may turn out equal to others.
[[nodiscard]] bool has_known_length(const Value& container);
/// Converts or throws an error about the call.
[[nodiscard]] Value converted(const Value& value, Type type);
/// "…, not list of string", to end a message about a wrong type.
[[nodiscard]] std::string expected_but(std::string_view wanted, const Value& given);

[[nodiscard]] constexpr bool is_digit(char c) { return c >= '0' && c <= '9'; }
[[nodiscard]] constexpr bool is_letter(char c) {
  return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z');
}
/// Removes `prefix` from `text` if it is there.
bool consume(std::string_view& text, std::string_view prefix);
/// Removes the leading decimal digits from `text` and gives them.
std::string_view consume_digits(std::string_view& text);
/// Nothing unless all of `digits` is a number in `base` that fits.
[[nodiscard]] std::optional<std::uint64_t> parse_unsigned(std::string_view digits, int base = 10);

struct ValueHash {
  std::size_t operator()(const Value& value) const { return hash_value(value); }
};
struct ValueEqual {
  bool operator()(const Value& a, const Value& b) const { return known_equal(a, b); }
};
/// For wholly known values.
using ValueSet = std::unordered_set<Value, ValueHash, ValueEqual>;

}  // namespace loam::functions

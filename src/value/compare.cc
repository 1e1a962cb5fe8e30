#include "value/compare.h"

#include <algorithm>
#include <functional>
#include <span>
#include <unordered_set>

#include "value/convert.h"

namespace loam {
namespace {

enum class Equality : std::uint8_t { no, yes, undecided };

Equality decided(bool equal) { return equal ? Equality::yes : Equality::no; }

bool has_settled_type(const Value& value) {
  if (value.is_wholly_known() || !value.type().contains_dynamic()) return true;
  return value.is_known() && std::ranges::all_of(value.elements(), has_settled_type);
}

/// A set with unknown elements may shrink, down to one element.
std::size_t least_length(const Value& collection) {
  return collection.is(TypeKind::set) && !collection.is_wholly_known() ? 1 : collection.size();
}

bool within_bounds(const Refinement& refinement, const Number& number) {
  const auto& low = refinement.minimum;
  const auto& high = refinement.maximum;
  if (low && (number == low->number ? !low->inclusive : number < low->number)) return false;
  return !high || (number == high->number ? high->inclusive : number < high->number);
}

Equality compare_values(const Value& a, const Value& b);

/// Whether each of `wanted` is among `members`. Linear, whatever their order.
bool are_all_among(std::span<const Value> wanted, std::span<const Value> members) {
  if (wanted.empty()) return true;
  const std::unordered_set<Value, decltype(&hash_value), decltype(&known_equal)> index(
      members.begin(), members.end(), members.size(), hash_value, known_equal);
  return std::ranges::all_of(wanted, [&](const Value& value) { return index.contains(value); });
}

Equality compare_sets(const Value& a, const Value& b) {
  if (!a.is_wholly_known() || !b.is_wholly_known()) return Equality::undecided;
  if (a.size() != b.size()) return Equality::no;
  // Elements that tie in the order may stand in different places.
  const auto [left, right] = std::ranges::mismatch(a.elements(), b.elements(), known_equal);
  return decided(are_all_among({left, a.elements().end()}, {right, b.elements().end()}));
}

Equality compare_members(const Value& a, const Value& b) {
  if (a.size() != b.size()) return Equality::no;
  const bool map = a.is(TypeKind::map);
  for (std::size_t i = 0; i < a.size(); ++i) {
    if (map && a.key(i) != b.key(i)) return Equality::no;
    const Equality result = compare_values(a.elements()[i], b.elements()[i]);
    if (result != Equality::yes) return result;
  }
  return Equality::yes;
}

Equality compare_with_unknown(const Value& unknown, const Value& other) {
  if (!other.is_known()) return Equality::undecided;
  return could_become(unknown, other) ? Equality::undecided : Equality::no;
}

Equality compare_values(const Value& a, const Value& b) {
  if (!a.is_known()) return compare_with_unknown(a, b);
  if (!b.is_known()) return compare_with_unknown(b, a);
  if (a.is_null() || b.is_null()) return decided(a.is_null() && b.is_null());
  if (a.is_identical(b) && a.is_wholly_known()) return Equality::yes;
  if (!has_settled_type(a) || !has_settled_type(b)) {
    const bool possible = conforms(a.type(), b.type()) || conforms(b.type(), a.type());
    return possible ? Equality::undecided : Equality::no;
  }
  if (a.type() != b.type()) return Equality::no;
  switch (a.kind()) {
    case TypeKind::boolean: return decided(a.is_true() == b.is_true());
    case TypeKind::number: return decided(a.as_number() == b.as_number());
    case TypeKind::string: return decided(a.as_string() == b.as_string());
    case TypeKind::set: return compare_sets(a, b);
    default: return compare_members(a, b);
  }
}

}  // namespace

Value equals(const Value& a, const Value& b) {
  const Equality result = compare_values(a, b);
  const Value answer = result == Equality::undecided
                           ? Value::unknown(Type::boolean(), {.not_null = true})
                           : Value::boolean(result == Equality::yes);
  return answer.marked(a.deep_marks() | b.deep_marks());
}

bool known_equal(const Value& a, const Value& b) {
  return a.is_wholly_known() && b.is_wholly_known() && compare_values(a, b) == Equality::yes;
}

std::size_t hash_value(const Value& value) {
  if (!value.is_present()) return 0;
  if (value.is(TypeKind::boolean)) return value.is_true() ? 1 : 2;
  if (value.is(TypeKind::string)) return std::hash<std::string_view>()(value.as_string());
  if (value.is(TypeKind::number)) {
    const Number number = value.as_number();
    if (const auto whole = number.to_int64()) return static_cast<std::size_t>(*whole);
    return number.is_integer() ? std::hash<double>()(number.to_double())
                               : std::hash<std::string>()(number.text('e', -1));
  }
  // A set's members are only added up, as ties may stand in any order.
  const std::size_t factor = value.is(TypeKind::set) ? 1 : 0x100000001B3;
  std::size_t hash = value.type().hash();
  for (std::size_t i = 0; i < value.size(); ++i) {
    hash = hash * factor + hash_value(value.elements()[i]);
    if (value.is(TypeKind::map)) hash ^= std::hash<std::string_view>()(value.key(i));
  }
  return hash;
}

bool could_become(const Value& unknown, const Value& candidate) {
  const Refinement& refinement = unknown.refinement();
  if (candidate.is_null()) return !refinement.not_null;
  if (!conforms(candidate.type(), unknown.type())) {
    return !has_settled_type(candidate) && conforms(unknown.type(), candidate.type());
  }
  if (!candidate.is_known()) return true;
  if (candidate.is(TypeKind::string)) return candidate.as_string().starts_with(refinement.prefix);
  if (candidate.is(TypeKind::number)) return within_bounds(refinement, candidate.as_number());
  return candidate.size() >= refinement.min_length &&
         (!refinement.max_length || least_length(candidate) <= *refinement.max_length);
}

}  // namespace loam

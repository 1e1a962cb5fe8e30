#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "hcl/eval/evaluator.h"
#include "hcl/type_constraint.h"
#include "value/convert.h"

namespace loam::hcl {
namespace {

std::optional<Type> common_type(const Value& a, const Value& b) {
  const auto is_bare_null = [](const Value& value) { return value == Value::null(); };
  if (a.type() == b.type() || is_bare_null(b)) return a.type();
  if (is_bare_null(a)) return b.type();
  if (a.type().is_dynamic() || b.type().is_dynamic()) return Type::dynamic();
  return unify(std::array{a.type(), b.type()});
}

std::optional<NumberBound> looser(const NumberBound& a, const NumberBound& b, bool lower) {
  NumberBound bound = (a.number < b.number) == lower ? a : b;
  if (a.number == b.number) bound.inclusive = a.inclusive || b.inclusive;
  return bound.number.is_infinite() ? std::nullopt : std::optional(bound);
}

/// The lengths that a collection may have. Unknown elements of a set may turn out to be one.
Refinement possible_lengths(const Value& collection) {
  if (!collection.is_present()) return collection.refinement();
  const bool may_merge = collection.is(TypeKind::set) && !collection.is_wholly_known();
  return {.min_length = may_merge ? 1 : collection.size(), .max_length = collection.size()};
}

/// What is known of a result that will be one of these two.
Value either(const Value& a, const Value& b, Type type) {
  if (a.is_null() && b.is_null()) return Value::null(type);
  if (type.is_dynamic()) return Value::unknown();
  Refinement known{.not_null = never_null(a) && never_null(b)};
  if (a.type() == b.type() && type.is(TypeKind::number)) {
    known.minimum = looser(lower_bound_of(a), lower_bound_of(b), true);
    known.maximum = looser(upper_bound_of(a), upper_bound_of(b), false);
  } else if (a.type() == b.type() && type.is_collection()) {
    const Refinement first = possible_lengths(a);
    const Refinement second = possible_lengths(b);
    known.min_length = std::min(first.min_length, second.min_length);
    if (first.max_length && second.max_length) {
      known.max_length = std::max(first.max_length, second.max_length);
    }
  }
  return Value::unknown(type, std::move(known));
}

/// The type of a marked object may have secrets as names.
std::string describe_result(const Value& value) {
  constexpr std::size_t readable = 200;
  std::string exact = value.deep_marks() == Marks::none ? type_text(value.type()) : "";
  return exact.empty() || exact.size() > readable ? value.type().friendly_name() : exact;
}

}  // namespace

Value Evaluator::conditional(const ConditionalNode& node) {
  Attempt condition = attempt(*node.condition, true);
  const ValueResult truth = convert(condition.value, Type::boolean());
  const bool decided = truth && truth->is_present();
  // The other result lends its type and marks, but not its errors.
  Attempt if_true = attempt(*node.if_true, decided && truth->is_true());
  Attempt if_false = attempt(*node.if_false, decided && !truth->is_true());

  const auto inconsistent = [&](const Range& range) {
    fail("inconsistent-results"_code, "Inconsistent conditional result types", node)
        .at(range)
        .within(node.range)
        .because(
            fmt::format("Both results must convert to one type, but one is {} and the other {}.",
                        describe_result(if_true.value.marked(hidden_)),
                        describe_result(if_false.value.marked(hidden_))))
        .fix("Give both the same shape, use null for one, or pick by index: [a, b][test ? 0 : 1].");
    return Value::unknown();
  };
  const std::optional<Type> type = common_type(if_true.value, if_false.value);
  if (!type) return inconsistent(node.if_true->range.through(node.if_false->range));

  adopt(condition);
  const Marks marks = condition.value.marks() | if_true.value.marks() | if_false.value.marks();
  if (!condition.value.is_known())
    return either(if_true.value, if_false.value, *type).marked(marks);
  if (!decided) {
    const bool null = condition.value.is_null();
    fail("invalid-condition"_code, null ? "Null condition" : "Incorrect condition type",
         *node.condition)
        .within(node.range)
        .because(fmt::format("A condition must be true or false, and this is {}.",
                             kind_in_words(condition.value)))
        .fix("Compare the value with something, as in x == true or x != null.");
    return Value::unknown(*type);
  }

  Attempt& taken = truth->is_true() ? if_true : if_false;
  adopt(taken);
  const ValueResult result = convert(taken.value, *type);
  if (!result) return inconsistent((truth->is_true() ? node.if_true : node.if_false)->range);
  return result->marked(marks);
}

}  // namespace loam::hcl

#include <fmt/core.h>

#include "hcl/eval/evaluator.h"
#include "value/compare.h"
#include "value/convert.h"

namespace loam::hcl {
namespace {

bool is_arithmetic(TokenKind op) { return op >= TokenKind::star && op <= TokenKind::minus; }

Value negation(const Value& truth) {
  const Value result =
      truth.is_known() ? Value::boolean(!truth.is_true()) : unknown_not_null(Type::boolean());
  return result.marked(truth.marks());
}

Value less_than(const Value& a, const Value& b) {
  if (a.is_known() && b.is_known()) return Value::boolean(a.as_number() < b.as_number());
  if (upper_bound_of(a).number < lower_bound_of(b).number) return Value::boolean(true);
  if (lower_bound_of(a).number > upper_bound_of(b).number) return Value::boolean(false);
  return unknown_not_null(Type::boolean());
}

Value at_most(const Value& a, const Value& b) {
  Value less = less_than(a, b);
  if (less.is_true()) return less;
  const Value same = equals(a, b);
  return same.is_true() || (same.is_known() && less.is_known()) ? same
                                                                : unknown_not_null(Type::boolean());
}

std::optional<Number> calculate(TokenKind op, const Number& a, const Number& b) {
  switch (op) {
    case TokenKind::plus: return a.plus(b);
    case TokenKind::minus: return a.minus(b);
    case TokenKind::star: return a.times(b);
    case TokenKind::slash: return a.divided_by(b);
    default: return a.modulo(b);
  }
}

/// Nothing where the result would not be a number.
std::optional<Value> apply_to_numbers(TokenKind op, const Value& a, const Value& b) {
  switch (op) {
    case TokenKind::less: return less_than(a, b);
    case TokenKind::greater: return less_than(b, a);
    case TokenKind::less_equal: return at_most(a, b);
    case TokenKind::greater_equal: return at_most(b, a);
    default: break;
  }
  if (!a.is_known() || !b.is_known()) return unknown_not_null(Type::number());
  std::optional<Number> result = calculate(op, a.as_number(), b.as_number());
  return result ? std::optional(Value::number(std::move(*result))) : std::nullopt;
}

/// What stands to the left of a link.
Range range_before(const ChainNode& node, const ChainNode::Link& link) {
  return node.range.through(&link == node.links.data() ? node.first->range
                                                       : (&link - 1)->operand->range);
}

const Expression& node_before(const ChainNode& node, const ChainNode::Link& link) {
  return &link == node.links.data() ? *node.first : node;
}

enum class Decider : std::uint8_t { neither, left, right };

/// Which operand settles `&&` or `||` alone, so that errors in the other do not count.
Decider find_decider(bool decisive, const Value& left, bool left_failed, const Value& right) {
  if (!left.is_known() && !right.is_known()) return left_failed ? Decider::neither : Decider::left;
  if (left.is_known() && left.is_true() == decisive) return Decider::left;
  if (right.is_known() && right.is_true() == decisive) return Decider::right;
  if (!left.is_known()) return Decider::left;
  return right.is_known() ? Decider::neither : Decider::right;
}

}  // namespace

std::optional<Value> Evaluator::operand(const Value& value, Type type, const Expression& node,
                                        const Range& range) {
  if (value.type() == type) return value;
  if (ValueResult converted = convert(value, type)) return std::move(*converted);
  const bool wants_number = type.is(TypeKind::number);
  const bool is_text = value.is(TypeKind::string);
  fail("invalid-operand"_code, "Invalid operand", node)
      .at(range)
      .because(fmt::format("The operator needs a {}, and this {} {}.", type.friendly_name(),
                           value.type().friendly_name(),
                           is_text ? "does not spell one" : "is none"))
      .fix(!wants_number ? "Compare the value with something, as in x != null or length(x) > 0."
           : is_text     ? R"(To join strings, write a template: "${a}${b}".)"
                         : "Give a number. To join collections, call concat or merge.");
  return std::nullopt;
}

Value Evaluator::fail_on_null(const Expression& node, const Range& range, Type result) {
  fail("null-operand"_code, "Operation failed", node)
      .at(range)
      .because("An operand is null.")
      .fix("Compare it with null first, or give it a default with coalesce.");
  return Value::unknown(result);
}

Value Evaluator::unary(const UnaryNode& node) {
  const Type type = node.op == TokenKind::minus ? Type::number() : Type::boolean();
  const std::size_t errors = report_.errors;
  const std::optional<Value> value =
      operand(evaluate(*node.operand), type, *node.operand, node.operand->range);
  if (report_.errors != errors) return Value::unknown(type);
  if (value->is_null()) return fail_on_null(node, node.range, type);
  if (node.op == TokenKind::bang) return negation(*value);
  const Value result =
      value->is_known() ? Value::number(value->as_number().negated()) : unknown_not_null(type);
  return result.marked(value->marks());
}

Value Evaluator::chain(const ChainNode& node) {
  // The errors so far stay apart, because a later `&&` or `||` may drop them.
  Attempt left = attempt(*node.first, true);
  const Report outer =
      std::exchange(report_, Report{explains() ? &left.diagnostics : nullptr, left.errors});
  for (const ChainNode::Link& link : node.links) {
    const bool logical = link.op == TokenKind::logical_and || link.op == TokenKind::logical_or;
    left.value = logical ? logic(left, node, link) : binary(left.value, node, link);
    if (report_.errors >= error_limit) break;
  }
  left.errors = std::exchange(report_, outer).errors;
  adopt(left);
  return std::move(left.value);
}

Value Evaluator::logic(Attempt& left, const ChainNode& node, const ChainNode::Link& link) {
  const Type type = Type::boolean();
  const bool decisive = link.op == TokenKind::logical_or;
  const std::size_t errors = report_.errors;
  const std::optional<Value> a =
      operand(left.value, type, node_before(node, link), range_before(node, link));
  // Even where it cannot change the answer, the right side adds its marks and must be a bool.
  const bool settled = a && a->is_known() && a->is_true() == decisive;
  Attempt right = attempt(*link.operand, !settled);
  const std::optional<Value> b = operand(right.value, type, *link.operand, link.operand->range);
  if (!a || !b) return Value::unknown(type);

  const Marks marks = a->marks() | b->marks();
  const Decider decider = find_decider(decisive, *a, errors != 0, *b);
  if (decider == Decider::right && errors != 0) {
    left.diagnostics = {};
    report_.errors = 0;
  }
  if (decider != Decider::left) adopt(right);
  if (decider != Decider::neither) {
    const bool known = (decider == Decider::left ? a : b)->is_known();
    return (known ? Value::boolean(decisive) : unknown_not_null(type)).marked(marks);
  }
  if (report_.errors != 0) return Value::unknown(type).marked(marks);
  if (a->is_null() || b->is_null()) {
    return fail_on_null(node, node.range.through(link.operand->range), type);
  }
  return Value::boolean(!decisive).marked(marks);
}

Value Evaluator::binary(const Value& left, const ChainNode& node, const ChainNode::Link& link) {
  const Value right = evaluate(*link.operand);
  const Type type = is_arithmetic(link.op) ? Type::number() : Type::boolean();
  if (link.op == TokenKind::equal || link.op == TokenKind::not_equal) {
    if (report_.errors != 0) return Value::unknown(type);
    const Value same = equals(left, right);
    if (link.op == TokenKind::not_equal) return negation(same);
    return known_not_null(same);
  }
  const std::optional<Value> a =
      operand(left, Type::number(), node_before(node, link), range_before(node, link));
  const std::optional<Value> b = operand(right, Type::number(), *link.operand, link.operand->range);
  if (report_.errors != 0) return Value::unknown(type);
  const Range range = node.range.through(link.operand->range);
  if (a->is_null() || b->is_null()) return fail_on_null(node, range, type);
  if (const std::optional<Value> result = apply_to_numbers(link.op, *a, *b)) {
    return result->marked(a->marks() | b->marks());
  }
  fail("not-a-number"_code, "Operation failed", node)
      .at(range)
      .because("The result is not a number, as when zero is divided by zero.")
      .fix("Check for zero or infinity first.");
  return Value::unknown(type);
}

}  // namespace loam::hcl

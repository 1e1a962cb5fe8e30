#include "hcl/native/parser.h"

namespace loam::hcl {
namespace {

struct Binding {
  int tightness = 0;  // Zero for a token that is not a binary operator.
  Operator op = Operator::add;
};

Binding binding_of(TokenKind kind) {
  switch (kind) {
    case TokenKind::logical_or: return {1, Operator::logical_or};
    case TokenKind::logical_and: return {2, Operator::logical_and};
    case TokenKind::equal: return {3, Operator::equal};
    case TokenKind::not_equal: return {3, Operator::not_equal};
    case TokenKind::less: return {4, Operator::less};
    case TokenKind::less_equal: return {4, Operator::less_equal};
    case TokenKind::greater: return {4, Operator::greater};
    case TokenKind::greater_equal: return {4, Operator::greater_equal};
    case TokenKind::plus: return {5, Operator::add};
    case TokenKind::minus: return {5, Operator::subtract};
    case TokenKind::star: return {6, Operator::multiply};
    case TokenKind::slash: return {6, Operator::divide};
    case TokenKind::percent: return {6, Operator::modulo};
    default: return {};
  }
}

}  // namespace

Expression* Parser::expression() {
  Cursor::Nesting nesting(in_);
  if (!nesting.deepen()) return arena_.placeholder(in_.next_range());
  const std::size_t errors = in_.error_count();
  Expression* condition = binary(1);
  if (in_.lost_since(errors) || !in_.accept(question)) return condition;

  const Expression* if_true = expression();
  if (in_.lost_since(errors)) return condition;
  if (!in_.accept(colon)) {
    in_.error("missing-false-result"_code, "Missing false expression in conditional",
              in_.next_range())
        .within(condition->range.through(in_.next_range()))
        .because("A conditional needs a result for both cases.")
        .fix("Write it as condition ? a : b, in parentheses if it spans lines.");
    return condition;
  }
  const Expression* if_false = expression();
  auto* node = arena_.make<ConditionalNode>(NodeKind::conditional, in_.since(condition->range));
  node->condition = condition;
  node->if_true = if_true;
  node->if_false = if_false;
  return node;
}

Expression* Parser::binary(int loosest) {
  const std::size_t errors = in_.error_count();
  Expression* first = term_with_suffixes();
  ChainNode* chain = nullptr;
  while (!in_.lost_since(errors)) {
    const Binding binding = binding_of(in_.peek().kind);
    if (binding.tightness < loosest) break;
    in_.read();
    if (chain == nullptr) {
      chain = arena_.make<ChainNode>(NodeKind::chain, first->range);
      chain->first = first;
    }
    chain->links.push_back({binding.op, binary(binding.tightness + 1)});
    chain->range = in_.since(first->range);
  }
  return chain != nullptr ? chain : first;
}

Expression* Parser::unary() {
  Cursor::Nesting nesting(in_);
  if (!nesting.deepen()) return arena_.placeholder(in_.next_range());
  const Token symbol = in_.read();
  const Expression* operand = term_with_suffixes();
  auto* node = arena_.make<UnaryNode>(NodeKind::unary, in_.since(in_.range(symbol)));
  node->op = symbol.kind == minus ? Operator::negate : Operator::logical_not;
  node->operand = operand;
  if (symbol.kind == minus && operand->constant.is(TypeKind::number)) {
    node->fold(Value::number(operand->constant.as_number().negated()));
  }
  return node;
}

}  // namespace loam::hcl

#include "hcl/native/parser.h"

namespace loam::hcl {
namespace {

/// How tightly a binary operator binds; zero for any other token.
int tightness_of(TokenKind kind) {
  using enum TokenKind;
  switch (kind) {
    case logical_or: return 1;
    case logical_and: return 2;
    case equal:
    case not_equal: return 3;
    case less:
    case less_equal:
    case greater:
    case greater_equal: return 4;
    case plus:
    case minus: return 5;
    case star:
    case slash:
    case percent: return 6;
    default: return 0;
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
    const TokenKind op = in_.peek().kind;
    if (tightness_of(op) < loosest) break;
    in_.read();
    if (chain == nullptr) {
      chain = arena_.make<ChainNode>(NodeKind::chain, first->range);
      chain->first = first;
    }
    chain->links.push_back({op, binary(tightness_of(op) + 1)});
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
  node->op = symbol.kind;
  node->operand = operand;
  if (symbol.kind == minus && operand->constant.is(TypeKind::number)) {
    node->fold(Value::number(operand->constant.as_number().negated()));
  }
  return node;
}

}  // namespace loam::hcl

#include "hcl/tree.h"

#include <fmt/core.h>

#include "hcl/json/string_node.h"

namespace loam::hcl {
namespace {

Range start_of_access(const AccessNode& access) {
  const std::vector<Suffix>& suffixes = access.suffixes;
  std::size_t last = 0;
  for (std::size_t i = 0; i < suffixes.size(); i += 1 + suffixes[i].reach) last = i;
  switch (suffixes[last].kind) {
    case Suffix::Kind::splat: return suffixes[last].step.range;
    case Suffix::Kind::computed_index: return first_byte(suffixes[last].step.range);
    case Suffix::Kind::step: break;
  }
  return access.range;
}

}  // namespace

void walk(const Expression& expression, const std::function<void(const Expression&)>& visit) {
  if (expression.is_constant) return;
  visit(expression);
  const auto below = [&](std::initializer_list<const Expression*> children) {
    for (const Expression* child : children) {
      if (child != nullptr) walk(*child, visit);
    }
  };
  switch (expression.kind) {
    case NodeKind::literal:
    case NodeKind::quoted:
    case NodeKind::reference: return;
    case NodeKind::access:
      below({expression.as<AccessNode>().source});
      for (const Suffix& suffix : expression.as<AccessNode>().suffixes) below({suffix.key});
      return;
    case NodeKind::parentheses:
    case NodeKind::interpolation:
    case NodeKind::repetition: return below({expression.as<WrapperNode>().inner});
    case NodeKind::unary: return below({expression.as<UnaryNode>().operand});
    case NodeKind::chain:
      below({expression.as<ChainNode>().first});
      for (const auto& link : expression.as<ChainNode>().links) below({link.operand});
      return;
    case NodeKind::conditional: {
      const auto& node = expression.as<ConditionalNode>();
      return below({node.condition, node.if_true, node.if_false});
    }
    case NodeKind::call:
      for (const Expression* argument : expression.as<CallNode>().arguments) below({argument});
      return;
    case NodeKind::tuple:
    case NodeKind::concatenation:
      for (const Expression* item : expression.as<ListNode>().items) below({item});
      return;
    case NodeKind::object:
      for (const Pair& item : expression.as<ObjectNode>().items) below({item.key, item.value});
      return;
    case NodeKind::loop: {
      const auto& node = expression.as<LoopNode>();
      return below({node.collection, node.key, node.value, node.condition});
    }
    case NodeKind::json_string:
      return below({expression.as<JsonStringNode>().as_template().expression});
  }
}

Range start_of(const Expression& expression) {
  const Range& range = expression.range;
  switch (expression.kind) {
    case NodeKind::quoted:
      if (range.end - range.begin < 2 || !range.text().starts_with('"')) return range;
      if (range.end - range.begin == 2) return {range.file, range.end, range.end};
      return {range.file, range.begin + 1, range.end - 1};
    case NodeKind::access: return start_of_access(expression.as<AccessNode>());
    case NodeKind::parentheses: return start_of(*expression.as<WrapperNode>().inner);
    case NodeKind::chain: return start_of(*expression.as<ChainNode>().first);
    case NodeKind::conditional: return start_of(*expression.as<ConditionalNode>().condition);
    case NodeKind::call: return expression.as<CallNode>().opening;
    case NodeKind::concatenation: return start_of(*expression.as<ListNode>().items.front());
    case NodeKind::unary:
    case NodeKind::tuple:
    case NodeKind::object:
    case NodeKind::loop: return first_byte(range);
    default: return range;
  }
}

void report_deep_nesting(const Range& range, Diagnostics& diagnostics) {
  diagnostics.error("nesting-too-deep"_code, "Nesting is too deep")
      .at(range)
      .because(fmt::format("Blocks and expressions may nest up to the limit of {} levels.",
                           limits::nesting))
      .fix("Move inner parts into local values.");
}

void report_dense_file(const Range& range, Diagnostics& diagnostics) {
  diagnostics.error("too-many-tokens"_code, "File is too large")
      .at(range)
      .because(fmt::format("The limit for one file is {} words and symbols.", token_limit))
      .fix("Split the file, or keep its data apart and read it with file().");
}

}  // namespace loam::hcl

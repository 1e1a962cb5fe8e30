#include "hcl/expression.h"

#include "hcl/json/string_node.h"
#include "hcl/tree.h"

namespace loam::hcl {
namespace {

/// Where only the shape counts, a JSON string holds an expression in native syntax.
const Expression* native_shape(const Expression& expression) {
  if (expression.kind != NodeKind::json_string) return &expression;
  const Embedded& code = expression.as<JsonStringNode>().as_code();
  return code.diagnostics.has_errors() ? &expression : code.expression;
}

}  // namespace

Range range_of(const Expression& expression) { return expression.range; }

void collect_uses(const Expression& expression, Uses& uses) {
  walk(expression, [&uses](const Expression& node) {
    if (node.kind == NodeKind::call) {
      uses.functions.push_back({node.as<CallNode>().name, node.as<CallNode>().name_range});
    } else if (node.kind == NodeKind::reference && !node.as<ReferenceNode>().slot) {
      uses.traversals.push_back(&node.as<ReferenceNode>().traversal);
    }
  });
}

const Traversal* as_traversal(const Expression& expression) {
  const Expression& shape = *native_shape(expression);
  return shape.kind == NodeKind::reference ? &shape.as<ReferenceNode>().traversal : nullptr;
}

std::string_view as_keyword(const Expression& expression) {
  const Traversal* traversal = as_traversal(expression);
  return traversal != nullptr && traversal->steps.size() == 1 ? traversal->root() : "";
}

std::optional<std::vector<const Expression*>> as_list(const Expression& expression) {
  if (expression.kind != NodeKind::tuple) return std::nullopt;
  return expression.as<ListNode>().items;
}

std::optional<std::vector<Pair>> as_map(const Expression& expression) {
  if (expression.kind != NodeKind::object) return std::nullopt;
  return expression.as<ObjectNode>().items;
}

std::optional<StaticCall> as_call(const Expression& expression) {
  const Expression& shape = *native_shape(expression);
  if (shape.kind != NodeKind::call) return std::nullopt;
  const auto& node = shape.as<CallNode>();
  return StaticCall{node.name, node.name_range, node.arguments};
}

std::optional<std::vector<AccessStep>> as_access(const Expression& expression) {
  const Expression& shape = *native_shape(expression);
  const auto* access = shape.kind == NodeKind::access ? &shape.as<AccessNode>() : nullptr;
  const Traversal* start = as_traversal(access != nullptr ? *access->source : shape);
  if (start == nullptr) return std::nullopt;
  std::vector<AccessStep> steps;
  steps.reserve(start->steps.size());
  for (const Step& step : start->steps) steps.push_back({step});
  if (access == nullptr) return steps;
  for (const Suffix& suffix : access->suffixes) {
    if (suffix.kind == Suffix::Kind::splat) return std::nullopt;
    steps.push_back({suffix.step, suffix.key});
  }
  return steps;
}

std::optional<std::string> as_quoted(const Expression& expression) {
  if (expression.kind != NodeKind::quoted) return std::nullopt;
  return std::string(expression.constant.as_string());
}

bool is_json(const Expression& expression) { return expression.json; }

}  // namespace loam::hcl

#include <fmt/core.h>

#include <algorithm>

#include "base/strings.h"
#include "hcl/eval/evaluator.h"
#include "hcl/eval/member.h"

namespace loam::hcl {
namespace {

std::string describe_object(const Value& object) {
  if (object.size() == 0) return "object with no attributes";
  if (object.size() == 1) return "object with 1 attribute " + quote(object.key(0));
  return fmt::format("object with {} attributes", object.size());
}

std::string describe_known(const Value& value) {
  if (value.is_null()) return "null";
  switch (value.kind()) {
    case TypeKind::boolean: return value.is_true() ? "true" : "false";
    case TypeKind::number: return value.as_number().text('g', 10);
    case TypeKind::string: return quote(value.as_string());
    case TypeKind::object: return describe_object(value);
    default: break;
  }
  const std::string type = value.type().friendly_name();
  if (value.size() == 0) return "empty " + type;
  return fmt::format("{} with {}", type, counted(value.size(), "element"));
}

/// Empty for what must not be shown, or says nothing.
std::string statement_about(const Value& value) {
  if (value.marks() != Marks::none || (!value.is_known() && value.type().is_dynamic())) return {};
  return value.is_known() ? "is " + describe_known(value) : "is a " + value.type().friendly_name();
}

/// As much of the traversal as can be followed.
InvolvedValue deepest_value(const Traversal& traversal, Resolved found) {
  for (; found.steps < traversal.steps.size(); ++found.steps) {
    std::optional<Value> next = member(found.value, traversal.steps[found.steps], nullptr);
    if (!next) break;
    found.value = std::move(*next);
  }

  const auto begin = traversal.steps.begin();
  const Traversal followed{{begin, begin + static_cast<std::ptrdiff_t>(found.steps)}};
  return {followed.text(), statement_about(found.value)};
}

}  // namespace

std::vector<InvolvedValue> Evaluator::involved_values(const Expression& node) {
  std::vector<InvolvedValue> values;
  walk(node, [&](const Expression& part) {
    if (part.kind != NodeKind::reference) return;
    const auto& named = part.as<ReferenceNode>();
    if (named.slot && *named.slot >= slots_.size()) return;
    Diagnostics ignored;
    InvolvedValue value =
        deepest_value(named.traversal, named.slot ? Resolved{slots_[*named.slot].marked(hidden_)}
                                                  : scope_.resolve(named.traversal, ignored));
    if (!value.statement.empty()) values.push_back(std::move(value));
  });
  std::ranges::sort(values, {}, &InvolvedValue::traversal);
  values.erase(std::unique(values.begin(), values.end()), values.end());
  return values;
}

std::vector<InvolvedValue> involved_values(const Expression& expression, const Scope& scope) {
  Diagnostics ignored;
  return Evaluator(scope, ignored, Evaluator::JsonStrings::templates).involved_values(expression);
}

}  // namespace loam::hcl

#include <algorithm>

#include "schema/bound.h"

namespace loam::schema {
namespace {

/// The written block that the leading steps name, if it is not generated. Drops those steps.
const Decoder::Bound* enter_block(const Decoder::Bound& bound, std::span<const PathStep>& steps) {
  const auto group = std::ranges::find(bound.groups, steps[0].key.as_string(),
                                       [](const BlockGroup& g) -> auto& { return g.schema.name; });
  if (group == bound.groups.end()) return nullptr;
  const bool indexed = steps.size() > 1 && steps[1].kind == PathStep::Kind::index;
  const Value key = indexed ? steps[1].key : Value::integer(0);
  std::int64_t position = 0;
  for (const BoundBlock& block : group->blocks) {
    if (block.repetition) continue;
    if (key == Value::integer(position++) || key == Value::string(block.label)) {
      steps = steps.subspan(indexed ? 2 : 1);
      return block.body.get();
    }
  }
  return nullptr;
}

/// The item of a list or map that is written out in an argument; or else the argument's name.
Range locate_item(const hcl::Attribute& argument, const Value& key) {
  const hcl::Expression& expression = *argument.expression;
  if (key.is(TypeKind::number)) {
    const auto items = hcl::as_list(expression);
    const auto index = static_cast<std::size_t>(key.as_number().to_int64().value_or(-1));
    return items && index < items->size() ? hcl::range_of(*(*items)[index]) : argument.name_range;
  }
  if (!key.is(TypeKind::string)) return hcl::range_of(expression);
  for (const hcl::Pair& pair : hcl::as_map(expression).value_or(std::vector<hcl::Pair>())) {
    Diagnostics ignored;  // A computed key just does not match.
    if (hcl::evaluate_constant(*pair.key, ignored) == key) return hcl::range_of(*pair.value);
  }
  return argument.name_range;
}

}  // namespace

Range Decoder::locate(const Path& path) const {
  if (!bound_) return {};
  const Bound* body = bound_.get();
  std::span<const PathStep> steps = path;
  const bool ends_in_index = !path.empty() && path.back().kind == PathStep::Kind::index;
  while (steps.size() > 1) {
    const Bound* inner = enter_block(*body, steps);
    if (inner == nullptr) break;
    body = inner;
  }
  if (steps.size() != (ends_in_index ? 2 : 1)) return body->missing_item;
  for (const BoundArgument& argument : body->arguments) {
    if (argument.syntax.name != steps[0].key.as_string()) continue;
    return ends_in_index ? locate_item(argument.syntax, steps[1].key)
                         : hcl::range_of(*argument.syntax.expression);
  }
  return body->missing_item;
}

}  // namespace loam::schema

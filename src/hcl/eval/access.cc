#include "hcl/eval/evaluator.h"
#include "hcl/eval/member.h"
#include "hcl/eval/splat_memo.h"

namespace loam::hcl {

std::optional<Value> Evaluator::take_step(const Value& container, const Step& step,
                                          const Expression* shown) {
  std::optional<Value> found = member(container, step, nullptr);
  if (found) return found;
  ++report_.errors;
  if (!explains()) return std::nullopt;
  const Step guarded{{step.step.kind, step.step.key.marked(hidden_)}, step.range};
  found = member(container.marked(hidden_), guarded, report_.diagnostics);
  if (shown != nullptr) std::prev(report_.diagnostics->end())->values = involved_values(*shown);
  return found;
}

Value Evaluator::reference(const ReferenceNode& node) {
  Resolved found;
  if (node.slot) {
    found.value = *node.slot < slots_.size() ? slots_[*node.slot] : Value::unknown();
  } else {
    Diagnostics problems;
    found = scope_.resolve(node.traversal, problems);
    if (!problems.empty()) receive(std::move(problems));
  }
  for (; found.steps < node.traversal.steps.size(); ++found.steps) {
    std::optional<Value> next = take_step(found.value, node.traversal.steps[found.steps], &node);
    if (!next) return Value::unknown();
    found.value = std::move(*next);
  }
  return std::move(found.value);
}

Value Evaluator::access(const AccessNode& node) {
  return follow(evaluate(*node.source), node.suffixes, node);
}

Value Evaluator::follow(Value value, std::span<const Suffix> suffixes, const AccessNode& node) {
  for (std::size_t i = 0; i < suffixes.size(); i += 1 + suffixes[i].reach) {
    const Suffix& suffix = suffixes[i];
    const bool in_splat = suffixes.data() != node.suffixes.data();
    const Expression* shown = in_splat ? suffix.key : &node;
    std::optional<Value> next;
    if (suffix.kind == Suffix::Kind::splat) {
      next = splat(value, suffix, node);
    } else if (suffix.key != nullptr) {
      next = take_step(value, {PathStep::index(evaluate(*suffix.key)), suffix.step.range}, shown);
    } else {
      next = take_step(value, suffix.step, shown);
    }
    value = next ? std::move(*next) : Value::unknown();
  }
  return value;
}

Value Evaluator::splat(const Value& source, const Suffix& marker, const AccessNode& node) {
  const std::span<const Suffix> each(&marker + 1, marker.reach);
  const Marks marks = source.marks();
  if (!source.type().is_sequence()) {
    // Any other value counts as a tuple of one, or of none if it is null.
    if (source.is_null()) return Value::tuple({}).marked(marks);
    const Value only = follow(source, each, node);
    return (never_null(source) ? Value::tuple({only}) : Value::unknown()).marked(marks);
  }
  if (source.is_null()) {
    fail("splat-of-null"_code, "Splat of null value", *node.source)
        .at({node.range.file, node.range.begin, marker.step.range.begin})
        .within(node.range.through(marker.step.range))
        .because("This list is null, and so has no elements to go through.")
        .fix("Compare it with null first, or default it to [].");
    return Value::unknown();
  }
  if (!source.is_known()) return splat_unknown(source, each, node).marked(marks);
  if (each.empty() && !source.is(TypeKind::set)) return source;
  if (source.size() == 0 && !source.is(TypeKind::tuple)) {
    return Value::list(splat_unknown(source, each, node).type().element(), {}).marked(marks);
  }

  if (!marker.memo || source.size() < SplatMemo::worthwhile_size)
    return splat_elements(source, each, node);
  if (std::optional<Value> remembered = marker.memo->recall(source)) return std::move(*remembered);
  Value result = splat_elements(source, each, node);
  if (result.is_known()) marker.memo->keep(source, result);  // After an error it is unknown.
  return result;
}

Value Evaluator::splat_elements(const Value& source, std::span<const Suffix> each,
                                const AccessNode& node) {
  const Marks marks = source.marks();
  const std::size_t errors = report_.errors;
  std::vector<Value> results;
  results.reserve(source.size());
  const Marks outer = std::exchange(hidden_, hidden_ | marks);
  for (const Value& element : source.elements()) {
    results.push_back(follow(element, each, node));
    if (report_.errors - errors >= error_limit) break;
  }
  hidden_ = outer;
  if (!spend({.elements = results.size()}, node)) return Value::unknown();
  if (report_.errors != errors) {
    // A conditional still needs the type of a result that it does not take.
    const Report loud = std::exchange(report_, {});
    const Type type = splat_unknown(source, each, node).type();
    report_ = loud;
    return Value::unknown(type);
  }
  if (source.is(TypeKind::tuple) || !share_type(results)) {
    return Value::tuple(std::move(results)).marked(marks);
  }
  return Value::list(Type::dynamic(), std::move(results)).marked(marks);
}

Value Evaluator::splat_unknown(const Value& source, std::span<const Suffix> each,
                               const AccessNode& node) {
  const auto result_type = [&](Type element) {
    return follow(Value::unknown(element), each, node).type();
  };
  if (source.is(TypeKind::tuple)) {
    std::vector<Type> types;
    for (const Type element : source.type().elements()) types.push_back(result_type(element));
    return unknown_not_null(Type::tuple(std::move(types)));
  }
  return Value::unknown(Type::list(result_type(source.type().element())),
                        {.not_null = true,
                         .min_length = source.refinement().min_length,
                         .max_length = source.refinement().max_length});
}

}  // namespace loam::hcl

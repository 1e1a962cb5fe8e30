#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "base/limits.h"
#include "base/strings.h"
#include "schema/bound.h"
#include "value/convert.h"

namespace loam::schema {
namespace {

/// The blocks of one group, with the dynamic ones repeated.
struct ExpandedBlocks {
  std::vector<const BoundBlock*> origins;
  std::vector<Value> objects;
  std::vector<std::string> labels;
  bool count_is_unknown = false;
};

/// What the dynamic blocks around a body pass down to it.
struct Surroundings {
  const hcl::Scope& scope;
  Marks marks = Marks::none;    // Of their collections.
  bool is_placeholder = false;  // One of them is unknown, so nothing in the body can be known.
};

Value iterator_value(const Value& collection, std::size_t index) {
  static const Type shape = Type::object({{"key"}, {"value"}});
  return Value::object(shape, {step_to(collection, index).key, collection.elements()[index]});
}

class BodyEvaluator {
 public:
  explicit BodyEvaluator(Diagnostics& diagnostics) : diagnostics_(diagnostics) {}

  Value evaluate(const Decoder::Bound& bound, const Surroundings& around) {
    if (bound.arguments.empty() && bound.groups.empty()) return bound.empty;
    std::vector<Value> values(bound.empty.elements().begin(), bound.empty.elements().end());
    for (const BoundArgument& argument : bound.arguments) {
      values[argument.index] = evaluate_argument(argument, around).marked(around.marks);
    }
    for (const BlockGroup& group : bound.groups) {
      ExpandedBlocks expanded = expand(group, around);
      if (group.is_dynamic && !expanded.count_is_unknown) {
        check_block_count(group.schema, expanded.origins, bound.missing_item, diagnostics_);
      }
      if (expanded.objects.empty()) continue;
      values[group.index] = combine(group, bound.block->type.member(group.index), expanded);
    }
    return Value::object(bound.block->type, std::move(values));
  }

 private:
  Value evaluate_argument(const BoundArgument& argument, const Surroundings& around) {
    if (around.is_placeholder) return Value::unknown(argument.constraint);
    const hcl::Expression& expression = *argument.syntax.expression;
    auto value =
        convert(hcl::evaluate(expression, around.scope, diagnostics_), argument.constraint);
    if (value) return *std::move(value);
    diagnostics_.error("argument-type"_code, "Incorrect attribute value type")
        .at(hcl::range_of(expression))
        .within(argument.syntax.range)
        .because(fmt::format("This value does not suit {}: {}.", quote(argument.syntax.name),
                             value.error().text()))
        .fix(fmt::format("Give a value of type {}.", argument.constraint.friendly_name()));
    return Value::unknown(argument.constraint);
  }

  ExpandedBlocks expand(const BlockGroup& group, const Surroundings& around) {
    ExpandedBlocks expanded;
    for (const BoundBlock& block : group.blocks) {
      if (block.repetition) {
        repeat(block, around, expanded);
      } else {
        add(block, block.label, around, expanded);
      }
    }
    return expanded;
  }

  void add(const BoundBlock& block, std::string label, const Surroundings& around,
           ExpandedBlocks& expanded) {
    expanded.origins.push_back(&block);
    expanded.objects.push_back(evaluate(*block.body, around));
    expanded.labels.push_back(std::move(label));
    expanded.count_is_unknown = expanded.count_is_unknown || around.is_placeholder;
  }

  void repeat(const BoundBlock& block, const Surroundings& around, ExpandedBlocks& expanded) {
    const Repetition& repetition = *block.repetition;
    const auto collection = evaluate_collection(*repetition.collection, around);
    if (!collection || (collection->is_known() && collection->size() == 0)) return;
    diagnostics_.append(repetition.content_problems);

    hcl::ChildScope scope(around.scope);
    const Surroundings inside{scope, around.marks | collection->marks(), !collection->is_known()};
    const std::size_t count = collection->is_known() ? collection->size() : 1;
    for (std::size_t i = 0; i < count; ++i) {
      scope.bind(repetition.iterator,
                 collection->is_known() ? iterator_value(*collection, i) : Value::unknown());
      auto label = evaluate_label(repetition.label, inside);
      if (label) add(block, *std::move(label), inside, expanded);
    }
  }

  /// Nothing after an error.
  std::optional<Value> evaluate_collection(const hcl::Expression& expression,
                                           const Surroundings& around) {
    if (around.is_placeholder) return Value::unknown();
    Value collection = hcl::evaluate(expression, around.scope, diagnostics_);
    if (collection.is_null() || collection.type().is_primitive()) {
      diagnostics_.error("dynamic-for-each"_code, "Invalid dynamic for_each value")
          .at(hcl::range_of(expression))
          .because(
              fmt::format("A dynamic block repeats over a collection, but this is {}.",
                          collection.is_null() ? "null" : "a " + collection.type().friendly_name()))
          .fix("Give a list, set or map; an empty one makes no blocks.");
      return std::nullopt;
    }
    if (generated_ > limits::instances) return std::nullopt;  // Reported already.
    generated_ += collection.size();
    if (generated_ <= limits::instances) return collection;
    diagnostics_.error("too-many-dynamic-blocks"_code, "Too many dynamic blocks")
        .at(hcl::range_of(expression))
        .because(fmt::format("One body may generate at most {} blocks.", limits::instances))
        .fix("Repeat over smaller collections.");
    return std::nullopt;
  }

  /// Nothing after an error.
  std::optional<std::string> evaluate_label(const hcl::Expression* expression,
                                            const Surroundings& around) {
    if (expression == nullptr || around.is_placeholder) return "";
    const std::size_t errors = diagnostics_.error_count();
    const auto label =
        convert(hcl::evaluate(*expression, around.scope, diagnostics_), Type::string());
    if (diagnostics_.error_count() != errors) return std::nullopt;
    if (label && label->is_present() && (label->marks() | around.marks) == Marks::none) {
      return std::string(label->as_string());
    }
    diagnostics_.error("dynamic-label"_code, "Invalid dynamic block label")
        .at(hcl::range_of(*expression))
        .because("A label must be a string that is known, and neither null nor secret.")
        .fix("Build the label from plain values that are known before the apply.");
    return std::nullopt;
  }

  Value combine(const BlockGroup& group, Type type, ExpandedBlocks& expanded) {
    const Nesting nesting = group.schema.nesting;
    if (nesting == Nesting::single || nesting == Nesting::group) return expanded.objects[0];
    if (expanded.count_is_unknown) return Value::unknown(type);
    if (nesting == Nesting::map) return combine_labelled(group, type, expanded);
    if (!type.contains_dynamic()) {
      return nesting == Nesting::set ? Value::set(type.element(), std::move(expanded.objects))
                                     : Value::list(type.element(), std::move(expanded.objects));
    }
    auto value = convert(Value::tuple(std::move(expanded.objects)), type);
    if (value) return *std::move(value);
    diagnostics_
        .error("blocks-differ-in-type"_code,
               fmt::format("Unconsistent argument types in {} blocks", group.schema.name))
        .at(expanded.origins[0]->header)
        .because("These blocks make one collection, so each argument needs one type in them all.")
        .fix("Convert the arguments to the same type.");
    return Value::unknown(type);
  }

  Value combine_labelled(const BlockGroup& group, Type type, const ExpandedBlocks& expanded) {
    std::vector<Value::Entry> entries;
    std::set<std::string_view> seen;
    for (std::size_t i = 0; i < expanded.objects.size(); ++i) {
      if (seen.insert(expanded.labels[i]).second) {
        entries.emplace_back(expanded.labels[i], expanded.objects[i]);
        continue;
      }
      diagnostics_
          .error("duplicate-block-label"_code, fmt::format("Duplicate {} block", group.schema.name))
          .at(expanded.origins[i]->header)
          .because(fmt::format("An earlier block has the label {}.", quote(expanded.labels[i])))
          .fix("Give each block its own label.");
    }
    return type.is_dynamic() ? Value::object(std::move(entries))
                             : Value::map(type.element(), std::move(entries));
  }

  Diagnostics& diagnostics_;
  std::size_t generated_ = 0;
};

}  // namespace

Value Decoder::evaluate(const hcl::Scope& scope, Diagnostics& diagnostics) const {
  return bound_ ? BodyEvaluator(diagnostics).evaluate(*bound_, {scope}) : Value();
}

}  // namespace loam::schema

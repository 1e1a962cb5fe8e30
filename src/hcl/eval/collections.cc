#include <fmt/core.h>

#include <unordered_set>

#include "hcl/eval/evaluator.h"
#include "value/convert.h"

namespace loam::hcl {

Value Evaluator::tuple(const ListNode& node) {
  std::vector<Value> elements;
  elements.reserve(node.items.size());
  for (const Expression* item : node.items) elements.push_back(evaluate(*item));
  usage_.elements += elements.size();
  return Value::tuple(std::move(elements));
}

Value Evaluator::object(const ObjectNode& node) {
  usage_.elements += node.items.size();
  if (node.places.empty()) return computed_key_object(node);
  std::vector<Value> values(node.shape.attributes().size());
  for (std::size_t i = 0; i < node.items.size(); ++i) {
    values[node.places[i]] = evaluate(*node.items[i].value);
  }
  return Value::object(node.shape, std::move(values));
}

Value Evaluator::computed_key_object(const ObjectNode& node) {
  std::vector<Value::Entry> entries;
  entries.reserve(node.items.size());
  std::unordered_set<std::string> json_keys;  // Native syntax lets the last repeat win.
  Marks marks = Marks::none;
  bool known = true;
  for (const Pair& item : node.items) {
    const std::optional<Value> key = object_key(item, node.json);
    Value value = evaluate(*item.value);
    if (!key || !key->is_known()) {
      known = false;
    } else if (node.json && !json_keys.emplace(key->as_string()).second) {
      fail("repeated-json-key"_code, "Duplicate object attribute", *item.key)
          .because("This object has the same key earlier.")
          .fix("Remove one of the two.");
    } else {
      marks |= key->marks();
      entries.emplace_back(key->as_string(), std::move(value));
    }
  }
  return known ? Value::object(std::move(entries)).marked(marks) : Value::unknown();
}

std::optional<Value> Evaluator::object_key(const Pair& item, bool json) {
  const Expression& key = *item.key;
  if (!key.is_constant && key.kind == NodeKind::reference) {
    fail("ambiguous-key"_code, "Ambiguous attribute key", key)
        .because("A key with dots could be a name or a reference.")
        .fix("Put a name in double quotes, or a reference in parentheses.");
    return std::nullopt;
  }
  const Value value = evaluate(key);
  ValueResult text = convert(value, Type::string());
  if (text && !text->is_null()) return std::move(*text);
  fail("invalid-key"_code,
       json              ? "Invalid object key expression"
       : value.is_null() ? "Null value as key"
                         : "Incorrect key type",
       key)
      .at(value.is_null() && !json ? item.value->range : key.range)
      .because(fmt::format("A key must be a string, and this is {}.", kind_in_words(value)))
      .fix("Give a string, a number or a bool.");
  return std::nullopt;
}

}  // namespace loam::hcl

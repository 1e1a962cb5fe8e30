#include <fmt/core.h>

#include <unordered_map>

#include "base/strings.h"
#include "hcl/eval/evaluator.h"
#include "value/convert.h"

namespace loam::hcl {

/// What a `for` has made so far.
class Evaluator::LoopResult {
 public:
  explicit LoopResult(const LoopNode& node) : node_(node) {}

  void add(Value value) { values_.push_back(std::move(value)); }

  /// False if the key is a repeat and the loop does not group.
  bool add(const Value& key, Value value) {
    const std::size_t place = place_of(key.as_string());
    const bool is_new = place == keys_.size();
    if (is_new) keys_.push_back(key);
    if (node_.groups) {
      if (is_new) groups_.emplace_back();
      groups_[place].push_back(std::move(value));
    } else if (is_new) {
      values_.push_back(std::move(value));
    }
    return is_new || node_.groups;
  }

  Value finish() {
    if (!known) return Value::unknown().marked(marks);
    if (node_.key == nullptr) return Value::tuple(std::move(values_)).marked(marks);
    std::vector<Value::Entry> entries;
    entries.reserve(keys_.size());
    for (std::size_t i = 0; i < keys_.size(); ++i) {
      entries.emplace_back(keys_[i].as_string(), node_.groups ? Value::tuple(std::move(groups_[i]))
                                                              : std::move(values_[i]));
    }
    return Value::object(std::move(entries)).marked(marks);
  }

  Marks marks = Marks::none;
  bool known = true;

 private:
  // Keys often come from a map, in order, and then need no index.
  std::size_t place_of(std::string_view key) {
    if (places_.empty() && (keys_.empty() || keys_.back().as_string() < key)) return keys_.size();
    for (std::size_t i = places_.size(); i < keys_.size(); ++i) {
      places_.emplace(keys_[i].as_string(), i);
    }
    const auto found = places_.find(key);
    return found == places_.end() ? keys_.size() : found->second;
  }

  const LoopNode& node_;
  std::vector<Value> keys_;
  std::vector<Value> values_;
  std::vector<std::vector<Value>> groups_;
  std::unordered_map<std::string_view, std::size_t> places_;
};

Value Evaluator::loop(const LoopNode& node) {
  const Value collection = evaluate(*node.collection);
  if (collection.is_null() || collection.type().is_primitive()) {
    const bool null = collection.is_null();
    fail("not-iterable"_code,
         null ? "Iteration over null value" : "Iteration over non-iterable value", *node.collection)
        .within(node.range)
        .because(fmt::format("A for goes through a list, set or map, and this is {}.",
                             kind_in_words(collection)))
        .fix(null ? "Compare it with null first, or default it to [] or {}."
                  : "For a list of this one value, put it in brackets.");
    return Value::unknown();
  }
  if (collection.type().is_dynamic()) return Value::unknown();
  slots_.insert(slots_.end(), 2, Value::unknown());
  const Marks outer = std::exchange(hidden_, hidden_ | collection.marks());
  Value result = iterate(node, collection);
  hidden_ = outer;
  slots_.resize(slots_.size() - 2);
  return result.marked(collection.marks());
}

Value Evaluator::iterate(const LoopNode& node, const Value& collection) {
  const std::size_t errors = report_.errors;
  // A condition that is wrong for any element is an error even if there are none.
  if (node.condition != nullptr) {
    ++iterations_;
    const std::optional<Value> trial = loop_condition(node, "Condition is null");
    if (!spend({}, node) || report_.errors != errors) return Value::unknown();
    if (!collection.is_known()) return Value::unknown().marked(trial->marks());
  }
  if (!collection.is_known()) return Value::unknown();

  LoopResult result(node);
  const std::span<const Value> elements = collection.elements();
  const std::size_t key_slot = slots_.size() - 2;
  for (std::size_t i = 0; i < elements.size(); ++i) {
    if (node.binds_key) slots_[key_slot] = step_to(collection, i).key;
    slots_[key_slot + 1] = elements[i];
    ++iterations_;
    loop_step(node, result);
    if (!spend({}, node) || report_.errors - errors >= error_limit) return Value::unknown();
  }
  return result.finish();
}

/// With no summary for null, a wrong condition is not reported.
std::optional<Value> Evaluator::loop_condition(const LoopNode& node, const char* null_summary) {
  const Usage before = usage_;
  const Value value = evaluate(*node.condition);
  usage_ = before;
  ValueResult truth = convert(value, Type::boolean());
  if (truth && !truth->is_null()) return std::move(*truth);
  if (null_summary == nullptr) return std::nullopt;
  fail("invalid-for-condition"_code, value.is_null() ? null_summary : "Invalid 'for' condition",
       *node.condition)
      .within(node.range)
      .because(fmt::format("What follows \"if\" must be true or false, and this is {}.",
                           kind_in_words(value)))
      .fix("Compare the value with something, as in x == true or x != null.");
  return std::nullopt;
}

void Evaluator::loop_step(const LoopNode& node, LoopResult& result) {
  if (node.condition != nullptr) {
    const std::optional<Value> wanted =
        loop_condition(node, result.known ? "Invalid 'for' condition" : nullptr);
    if (wanted) result.marks |= wanted->marks();
    result.known = result.known && wanted && wanted->is_known();
    if (!wanted || !wanted->is_true()) return;
  }
  const auto next_value = [&] {
    const Usage before = usage_;
    Value value = evaluate(*node.value);
    release(before, value);
    ++usage_.elements;
    return value;
  };
  if (node.key == nullptr) return result.add(next_value());

  const Usage before = usage_;
  const Value given = evaluate(*node.key);
  release(before, given);
  result.marks |= given.marks();
  const ValueResult key = convert(given, Type::string());
  if (key && key->is_present()) {
    if (result.add(*key, next_value())) return;
    fail("duplicate-for-key"_code, "Duplicate object key", *node.key)
        .within(node.range)
        .because(fmt::format(
            "Two elements give the same key{}.",
            (key->marks() | hidden_) == Marks::none ? ", " + quote(key->as_string()) : ""))
        .fix("Make the keys differ, or group the values by writing ... after them.");
  } else if (std::exchange(result.known, false) && given.is_known()) {
    fail("invalid-for-key"_code, "Invalid object key", *node.key)
        .within(node.range)
        .because(fmt::format("A key must be a string, and this is {}.", kind_in_words(given)))
        .fix("Give a string, or skip such elements with an if.");
  }
}

}  // namespace loam::hcl

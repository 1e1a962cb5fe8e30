#pragma once

#include <string>
#include <utility>
#include <vector>

#include "hcl/eval/unknowns.h"
#include "hcl/function.h"
#include "hcl/tree.h"

namespace loam::hcl {

/// One evaluation of one expression. After an error it goes on with an unknown, to find more.
class Evaluator {
 public:
  enum class JsonStrings : std::uint8_t { templates, plain };

  Evaluator(const Scope& scope, Diagnostics& diagnostics, JsonStrings json_strings)
      : scope_(scope), root_(diagnostics), json_strings_(json_strings), report_{&diagnostics} {}

  Value evaluate(const Expression& node) {
    return node.is_constant ? node.constant : compute(node);
  }

  /// What the references in `node` stand for, sorted by name.
  std::vector<InvolvedValue> involved_values(const Expression& node);

 private:
  /// Where errors go. With no `diagnostics` they are only counted, which costs next to nothing.
  struct Report {
    Diagnostics* diagnostics = nullptr;
    std::size_t errors = 0;
  };
  /// A result whose errors the caller may keep or drop.
  struct Attempt {
    Value value;
    std::size_t errors = 0;
    Diagnostics diagnostics;
  };
  /// How much the results that may still be in use have generated.
  struct Usage {
    std::size_t elements = 0;
    std::size_t bytes = 0;
  };
  class LoopResult;

  // evaluator.cc
  Value compute(const Expression& node);
  Attempt attempt(const Expression& node, bool explain);
  void adopt(Attempt& attempt);
  [[nodiscard]] bool explains() const { return report_.diagnostics != nullptr; }
  /// An error at `subject`, with the values that it uses.
  Diagnostic& fail(Code code, const char* summary, const Expression& subject);
  /// Takes over what a scope or an embedded parser reported.
  void receive(Diagnostics found);
  /// Accounts for generated data. False, with an error that nothing can catch, past a limit.
  bool spend(const Usage& more, const Expression& node);
  /// Goes back to `before`, plus what of `kept` may have been generated since.
  void release(const Usage& before, const Value& kept);
  Value json_string(const Expression& node);

  // access.cc
  Value reference(const ReferenceNode& node);
  Value access(const AccessNode& node);
  /// An error lists the values that `shown` uses, if it is not null.
  std::optional<Value> take_step(const Value& container, const Step& step, const Expression* shown);
  Value follow(Value value, std::span<const Suffix> suffixes, const AccessNode& node);
  Value splat(const Value& source, const Suffix& marker, const AccessNode& node);
  Value splat_elements(const Value& source, std::span<const Suffix> each, const AccessNode& node);
  Value splat_unknown(const Value& source, std::span<const Suffix> each, const AccessNode& node);

  // operators.cc
  Value unary(const UnaryNode& node);
  Value chain(const ChainNode& node);
  Value logic(Attempt& left, const ChainNode& node, const ChainNode::Link& link);
  Value binary(const Value& left, const ChainNode& node, const ChainNode::Link& link);
  std::optional<Value> operand(const Value& value, Type type, const Expression& node,
                               const Range& range);
  Value fail_on_null(const Expression& node, const Range& range, Type result);

  // conditional.cc
  Value conditional(const ConditionalNode& node);

  // collections.cc
  Value tuple(const ListNode& node);
  Value object(const ObjectNode& node);
  Value computed_key_object(const ObjectNode& node);
  std::optional<Value> object_key(const Pair& item, bool json);

  // loops.cc
  Value loop(const LoopNode& node);
  Value iterate(const LoopNode& node, const Value& collection);
  std::optional<Value> loop_condition(const LoopNode& node, const char* null_summary);
  void loop_step(const LoopNode& node, LoopResult& result);

  // templates.cc
  Value concatenation(const ListNode& node);
  Value repetition(const WrapperNode& node);

  // calls.cc
  Value function_call(const CallNode& node);
  bool expand_last(const CallNode& node, std::vector<Value>& arguments);
  bool check_count(const CallNode& node, const Function& function, std::size_t count);
  void convert_arguments(const CallNode& node, const Function& function,
                         std::vector<Value>& arguments);
  Value invoke(const CallNode& node, const Function& function, const std::vector<Value>& arguments);
  void fail_argument(const CallNode& node, const Function& function, std::size_t index,
                     const std::string& problem);
  Diagnostic& fail_call(const CallNode& node, const std::string& problem);
  Value guarded_call(const CallNode& node, const Function& function);
  Value fail_all_tries(const CallNode& node);

  const Scope& scope_;
  Diagnostics& root_;
  JsonStrings json_strings_;
  Report report_;
  std::vector<Value> slots_;  // The names of the loops that are running.
  // A loop binds the elements of a marked collection without its marks. Messages must heed them.
  Marks hidden_ = Marks::none;
  std::optional<Diagnostic> unheard_;
  Usage usage_;
  std::size_t iterations_ = 0;
  bool exhausted_ = false;
};

/// "null", "a string", "an object"
[[nodiscard]] inline std::string kind_in_words(const Value& value) {
  if (value.is_null()) return "null";
  return (value.is(TypeKind::object) ? "an " : "a ") + value.type().friendly_name();
}

}  // namespace loam::hcl

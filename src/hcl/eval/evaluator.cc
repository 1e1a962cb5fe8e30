#include "hcl/eval/evaluator.h"

#include <fmt/core.h>

#include <algorithm>
#include <stdexcept>

#include "hcl/json/string_node.h"
#include "value/parts.h"

namespace loam::hcl {
namespace {

/// Loops that keep little may run longer than those that fill memory.
constexpr std::size_t iteration_limit = limits::generated_elements * 8;
/// A value may also gather those of many resources.
constexpr std::size_t part_limit = limits::generated_elements * 16;

Value evaluate_whole(const Expression& expression, const Scope& scope, Diagnostics& diagnostics,
                     Evaluator::JsonStrings json_strings) {
  if (expression.is_constant) return expression.constant;
  const std::size_t errors = diagnostics.error_count();
  Value result;
  try {
    result = Evaluator(scope, diagnostics, json_strings).evaluate(expression);
  } catch (const std::length_error& limit) {
    diagnostics.error("value-too-large"_code, "Value is too large")
        .at(expression.range)
        .because(fmt::format("Here {}.", limit.what()))
        .fix("Look for values that wrap one another.");
  }
  if (count_parts(result) > part_limit) {
    diagnostics.error("value-too-large"_code, "Value is too large")
        .at(expression.range)
        .because(fmt::format("Written out in full, a value may have up to {} parts.", part_limit))
        .fix("Look for values that hold several copies of one another.");
  }
  return diagnostics.error_count() == errors ? result : Value::unknown();
}

}  // namespace

Value evaluate(const Expression& expression, const Scope& scope, Diagnostics& diagnostics) {
  return evaluate_whole(expression, scope, diagnostics, Evaluator::JsonStrings::templates);
}

Value evaluate_constant(const Expression& expression, Diagnostics& diagnostics) {
  return evaluate_whole(expression, Scope(), diagnostics, Evaluator::JsonStrings::plain);
}

Value Evaluator::compute(const Expression& node) {
  if (exhausted_) return Value::unknown();
  switch (node.kind) {
    case NodeKind::literal:
    case NodeKind::quoted: break;
    case NodeKind::reference: return reference(node.as<ReferenceNode>());
    case NodeKind::access: return access(node.as<AccessNode>());
    case NodeKind::parentheses:
    case NodeKind::interpolation: return evaluate(*node.as<WrapperNode>().inner);
    case NodeKind::unary: return unary(node.as<UnaryNode>());
    case NodeKind::chain: return chain(node.as<ChainNode>());
    case NodeKind::conditional: return conditional(node.as<ConditionalNode>());
    case NodeKind::call: return function_call(node.as<CallNode>());
    case NodeKind::tuple: return tuple(node.as<ListNode>());
    case NodeKind::object: return object(node.as<ObjectNode>());
    case NodeKind::loop: return loop(node.as<LoopNode>());
    case NodeKind::concatenation: return concatenation(node.as<ListNode>());
    case NodeKind::repetition: return repetition(node.as<WrapperNode>());
    case NodeKind::json_string: return json_string(node);
  }
  return node.constant;
}

Value Evaluator::json_string(const Expression& node) {
  if (json_strings_ == JsonStrings::plain) return node.constant;
  const Embedded& embedded = node.as<JsonStringNode>().as_template();
  if (!embedded.diagnostics.has_errors()) return evaluate(*embedded.expression);
  receive(embedded.diagnostics);
  return Value::unknown();
}

Evaluator::Attempt Evaluator::attempt(const Expression& node, bool explain) {
  Attempt result;
  const Report outer =
      std::exchange(report_, Report{explain && explains() ? &result.diagnostics : nullptr});
  result.value = evaluate(node);
  result.errors = std::exchange(report_, outer).errors;
  return result;
}

void Evaluator::adopt(Attempt& attempt) {
  report_.errors += attempt.errors;
  if (explains() && !attempt.diagnostics.empty()) {
    report_.diagnostics->append(std::move(attempt.diagnostics));
  }
}

Diagnostic& Evaluator::fail(Code code, const char* summary, const Expression& subject) {
  ++report_.errors;
  if (!explains() || exhausted_) return unheard_.emplace();
  Diagnostic& error = report_.diagnostics->error(code, summary).at(subject.range);
  error.values = involved_values(subject);
  return error;
}

void Evaluator::receive(Diagnostics found) {
  report_.errors += found.error_count();
  if (explains()) report_.diagnostics->append(std::move(found));
}

bool Evaluator::spend(const Usage& more, const Expression& node) {
  usage_.elements += more.elements;
  usage_.bytes += more.bytes;
  if (exhausted_) return false;
  std::string cause;
  if (usage_.elements > limits::generated_elements) {
    cause = fmt::format("generate up to the limit of {} elements", limits::generated_elements);
  } else if (usage_.bytes > limits::generated_string_bytes) {
    cause = fmt::format("generate up to the limit of {} MiB of text",
                        limits::generated_string_bytes >> 20);
  } else if (iterations_ > iteration_limit) {
    cause = fmt::format("repeat its loops up to the limit of {} times", iteration_limit);
  } else {
    return true;
  }
  exhausted_ = true;
  root_.error("expression-too-large"_code, "Expression result is too large")
      .at(node.range)
      .because(fmt::format("One expression may {}.", cause))
      .fix("Look for nested loops, whose sizes multiply.");
  return false;
}

void Evaluator::release(const Usage& before, const Value& kept) {
  if (kept.size() != 0) return;
  usage_ = {before.elements, std::min(usage_.bytes, before.bytes + kept.as_string().size())};
}

}  // namespace loam::hcl

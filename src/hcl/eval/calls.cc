#include <fmt/core.h>

#include <algorithm>

#include "base/strings.h"
#include "hcl/eval/evaluator.h"
#include "value/convert.h"

namespace loam::hcl {
namespace {

/// `join(separator, lists...)`
std::string signature_of(const CallNode& node, const Function& function) {
  std::string text = node.name + "(";
  for (const Parameter& parameter : function.parameters) text += parameter.name + ", ";
  if (function.variadic) return text + function.variadic->name + "...)";
  return text.substr(0, text.size() - (function.parameters.empty() ? 0 : 2)) + ")";
}

/// All the elements of an expanded argument come from the last expression.
const Expression& source_of_argument(const CallNode& node, std::size_t index) {
  return node.arguments.empty() ? node
                                : *node.arguments[std::min(index, node.arguments.size() - 1)];
}

Range argument_place(const CallNode& node, const Expression& source) {
  return node.expands_last && &source == node.arguments.back() ? source.range : start_of(source);
}

std::string as_sentence(std::string text) {
  if (!text.ends_with('.') && !text.ends_with('?')) text += '.';
  return text;
}

}  // namespace

Value Evaluator::function_call(const CallNode& node) {
  Diagnostics problems;
  const Function* function = scope_.function(node.name, node.name_range, problems);
  if (!problems.empty()) {
    for (Diagnostic& problem : problems) {
      // In a constant, it is the whole call that is out of place and not its name.
      if (json_strings_ == JsonStrings::plain) problem.at(node.range);
      problem.within(node.range);
    }
    receive(std::move(problems));
  }
  if (function == nullptr) return Value::unknown();
  if (function->form != Function::Form::ordinary) return guarded_call(node, *function);

  const std::size_t errors = report_.errors;
  const Usage before = usage_;
  std::vector<Value> arguments;
  arguments.reserve(node.arguments.size());
  if (!node.expands_last && !check_count(node, *function, node.arguments.size())) {
    return Value::unknown();
  }
  for (const Expression* argument : node.arguments) arguments.push_back(evaluate(*argument));
  if (node.expands_last &&
      !(expand_last(node, arguments) && check_count(node, *function, arguments.size()))) {
    return Value::unknown();
  }
  convert_arguments(node, *function, arguments);
  if (report_.errors != errors || exhausted_) return Value::unknown();

  Value result = invoke(node, *function, arguments);
  // A result mostly takes the place of its arguments, and shares their parts.
  usage_ = {std::max(usage_.elements, before.elements + result.size()),
            std::max(usage_.bytes, before.bytes + result.as_string().size())};
  release(before, result);
  return result;
}

/// False if the arguments cannot be told yet, or at all.
bool Evaluator::expand_last(const CallNode& node, std::vector<Value>& arguments) {
  const Value last = std::move(arguments.back());
  arguments.pop_back();
  if (last.is_null() || !(last.type().is_sequence() || last.type().is_dynamic())) {
    fail("invalid-expansion"_code, "Invalid expanding argument value", *node.arguments.back())
        .within(node.range)
        .because(fmt::format("\"...\" spreads a list, set or tuple, and this is {}.",
                             kind_in_words(last)))
        .fix("Remove the dots. For the values of a map, call values first.");
    return false;
  }
  for (std::size_t i = 0; i < last.size(); ++i) arguments.push_back(last.at(i));
  return last.is_known();
}

bool Evaluator::check_count(const CallNode& node, const Function& function, std::size_t count) {
  const std::size_t wanted = function.parameters.size();
  if (count == wanted || (count > wanted && function.variadic)) return true;
  const bool few = count < wanted;
  const Expression& extra = source_of_argument(node, wanted);
  fail("wrong-argument-count"_code,
       few ? "Not enough function arguments" : "Too many function arguments", node)
      .at(few ? last_byte(node.range) : argument_place(node, extra))
      .within(node.range)
      .because(fmt::format("The function takes {}{}, and this call has {}.",
                           function.variadic ? "at least " : "", counted(wanted, "argument"),
                           count))
      .fix(fmt::format("Call it as {}.", signature_of(node, function)));
  return false;
}

void Evaluator::fail_argument(const CallNode& node, const Function& function, std::size_t index,
                              const std::string& problem) {
  const Expression& source = source_of_argument(node, index);
  const bool named = index < function.parameters.size() || function.variadic;
  fail("invalid-function-argument"_code, "Invalid function argument", source)
      .at(argument_place(node, source))
      .within(node.range)
      .because(
          as_sentence(fmt::format("The argument \"{}\" of {} is not valid: {}",
                                  named ? function.parameter(index).name : "", node.name, problem)))
      .fix(fmt::format("Check the arguments against {}.", signature_of(node, function)));
}

void Evaluator::convert_arguments(const CallNode& node, const Function& function,
                                  std::vector<Value>& arguments) {
  for (std::size_t i = 0; i < arguments.size(); ++i) {
    const Type type = function.parameter(i).type;
    if (type.is_dynamic() || arguments[i].type() == type) continue;
    if (ValueResult converted = convert(arguments[i], type)) {
      arguments[i] = std::move(*converted);
    } else {
      const bool secret = (arguments[i].deep_marks() | hidden_) != Marks::none;
      fail_argument(node, function, i,
                    secret ? type.friendly_name() + " required" : converted.error().text());
    }
  }
}

Value Evaluator::invoke(const CallNode& node, const Function& function,
                        const std::vector<Value>& arguments) {
  try {
    return call(function, arguments, scope_);
  } catch (const CallError& error) {
    Marks marks = hidden_;
    for (const Value& argument : arguments) marks |= argument.deep_marks();
    const std::string problem = marks == Marks::none
                                    ? error.what()
                                    : "the reason is hidden, as it could show a sensitive value";
    if (error.argument) {
      fail_argument(node, function, *error.argument, problem);
    } else {
      fail_call(node, problem)
          .fix(fmt::format("Check the arguments against {}.", signature_of(node, function)));
    }
    return Value::unknown();
  }
}

Diagnostic& Evaluator::fail_call(const CallNode& node, const std::string& problem) {
  return fail("function-failed"_code, "Error in function call", node)
      .at(node.opening)
      .within(node.range)
      .because(as_sentence(fmt::format("The call of {} failed: {}", node.name, problem)));
}

Value Evaluator::guarded_call(const CallNode& node, const Function& function) {
  std::span<const Expression* const> lazy = node.arguments;
  std::vector<Value> expanded;
  if (node.expands_last) {
    expanded.push_back(evaluate(*lazy.back()));
    if (!expand_last(node, expanded)) return Value::unknown();
    lazy = lazy.first(lazy.size() - 1);
  }
  if (!check_count(node, function, lazy.size() + expanded.size())) return Value::unknown();

  std::optional<Value> result;
  for (const Expression* argument : lazy) {
    Attempt tried = attempt(*argument, false);
    if (tried.errors != 0) continue;
    result = std::move(tried.value);
    break;
  }
  if (!result && !expanded.empty()) result = expanded.front();
  // A part that is unknown now may still fail later.
  const bool certain = !result || result->is_wholly_known();
  if (function.form == Function::Form::can_evaluate) {
    return certain ? Value::boolean(result.has_value()) : Value::unknown(Type::boolean());
  }
  if (!result) return fail_all_tries(node);
  return certain ? *result : Value::unknown();
}

Value Evaluator::fail_all_tries(const CallNode& node) {
  std::string problem = "no argument has a value.";
  for (const Expression* argument : node.arguments) {
    if (!explains()) break;
    for (const Diagnostic& error : attempt(*argument, true).diagnostics) {
      problem += fmt::format("\n- {} at {}: {}", error.summary, error.range.place(), error.detail);
    }
  }
  fail_call(node, problem).fix("End the arguments with a default that cannot fail.");
  return Value::unknown();
}

}  // namespace loam::hcl

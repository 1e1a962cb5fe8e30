#include "testing/run/assertions.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/strings.h"
#include "engine/evaluate.h"
#include "value/convert.h"

namespace loam::testing {
namespace {

/// The module's own names, its outputs, and the variables that only the test has.
class AssertionScope final : public hcl::Scope {
 public:
  AssertionScope(const hcl::Scope& module, Stage& stage, Value outputs)
      : module_(module), stage_(stage), outputs_(std::move(outputs)) {}

  [[nodiscard]] hcl::Resolved resolve(const hcl::Traversal& traversal,
                                      Diagnostics& diagnostics) const override {
    if (traversal.steps.size() == 1) return module_.resolve(traversal, diagnostics);
    const std::string_view name = traversal.steps[1].name();
    if (traversal.root() == "output") return {output(name, traversal.range(), diagnostics), 2};
    if (traversal.root() == "var") {
      auto value = stage_.variables().value(name, Variables::Level::run, diagnostics);
      if (value) return {*std::move(value), 2};
    }
    return module_.resolve(traversal, diagnostics);
  }

  [[nodiscard]] const hcl::Function* function(std::string_view name, const Range& range,
                                              Diagnostics& diagnostics) const override {
    return module_.function(name, range, diagnostics);
  }

 private:
  Value output(std::string_view name, const Range& range, Diagnostics& diagnostics) const {
    if (const Value* value = outputs_.find(name)) return *value;
    std::vector<std::string> declared;
    declared.reserve(outputs_.size());
    for (std::size_t i = 0; i < outputs_.size(); ++i) declared.emplace_back(outputs_.key(i));
    diagnostics.error("test-output-undeclared"_code, "Reference to undeclared output value")
        .at(range)
        .because(fmt::format("The tested module has no output named {}.", quote(name)))
        .fix(did_you_mean(name, declared, "Declare it there."));
    return Value::unknown();
  }

  const hcl::Scope& module_;
  Stage& stage_;
  Value outputs_;
};

/// A wrong reference is an error even where the expression would not reach it.
bool has_sound_references(const config::Condition& assertion, const hcl::Scope& scope,
                          Diagnostics& diagnostics) {
  hcl::Uses uses;
  hcl::collect_uses(*assertion.condition, uses);
  hcl::collect_uses(*assertion.error_message, uses);
  for (const hcl::Traversal* traversal : uses.traversals) {
    static_cast<void>(scope.resolve(*traversal, diagnostics));
  }
  return !diagnostics.has_errors();
}

/// The author's words for a failure; empty where they cannot be had or shown.
std::string failure_message(const hcl::Expression& expression, const hcl::Scope& scope,
                            Diagnostics& diagnostics) {
  const ValueResult message =
      convert(hcl::evaluate(expression, scope, diagnostics), Type::string());
  if (!message || message->is_null()) {
    diagnostics.error("assertion-message-invalid"_code, "Invalid error message")
        .at(hcl::range_of(expression))
        .because("The message must be a string.")
        .fix("Put the value into a template, or through jsonencode.");
    return {};
  }
  if (message->marks() == Marks::none) return std::string(trim(message->as_string()));
  diagnostics.warning("assertion-message-secret"_code, "Error message refers to sensitive values")
      .at(hcl::range_of(expression))
      .because("The message is left out, since it would reveal them.")
      .fix("Describe the problem without the value.");
  return {};
}

/// `diagnostics` starts empty.
Status check_assertion(const config::Condition& assertion, const hcl::Scope& scope,
                       Diagnostics& diagnostics) {
  if (!has_sound_references(assertion, scope, diagnostics)) return Status::error;
  const std::string message = failure_message(*assertion.error_message, scope, diagnostics);
  const ValueResult result =
      convert(hcl::evaluate(*assertion.condition, scope, diagnostics), Type::boolean());
  if (diagnostics.has_errors()) return Status::error;
  if (result && result->is_true()) return Status::pass;

  const auto report = [&](Code code, std::string summary) -> Diagnostic& {
    Diagnostic& diagnostic = diagnostics.error(code, std::move(summary));
    diagnostic.values = hcl::involved_values(*assertion.condition, scope);
    return diagnostic.at(hcl::range_of(*assertion.condition));
  };
  if (!result || result->is_null()) {
    report("assertion-invalid"_code, "Invalid condition run")
        .because("The condition must give true or false.")
        .fix("Compare the value with something.");
    return Status::error;
  }
  if (!result->is_known()) {
    report("assertion-unknown"_code, "Unknown condition run")
        .because("The condition uses values that this run has not worked out.")
        .fix("Use command = apply, or give the values with override_resource or mock_provider.");
    return Status::error;
  }
  report("assertion-failed"_code, "Test assertion failed")
      .because(message.empty() ? "The condition is false." : message);
  return Status::fail;
}

}  // namespace

Value output_values(const config::Module& module, const state::State& state,
                    const plan::Plan* plan) {
  std::vector<Value::Entry> entries;
  for (const auto& [name, output] : module.outputs) {
    Value value;
    if (plan != nullptr) {
      const auto change =
          std::ranges::lower_bound(plan->outputs, name, {}, &plan::OutputChange::name);
      value =
          change != plan->outputs.end() && change->name == name ? change->after : Value::unknown();
    } else if (const auto stored = state.outputs.find(name); stored != state.outputs.end()) {
      value = stored->second.value;
    }
    entries.emplace_back(name, value.marked(output.sensitive ? Marks::sensitive : Marks::none));
  }
  return Value::object(std::move(entries));
}

Status check_assertions(const Run& run, Stage& stage, const state::State& state,
                        const plan::Plan* plan, Diagnostics& diagnostics) {
  if (run.assertions.empty()) return Status::pass;
  const Cancellation never;
  const engine::Context context = stage.context(never);
  Diagnostics reported_already;  // By the plan or apply, or else expected.
  const engine::Evaluator evaluator(context, state, plan, stage.inputs(), reported_already);
  const AssertionScope scope(evaluator.scope(), stage,
                             output_values(*stage.config().module, state, plan));

  Status status = Status::pass;
  for (const config::Condition& assertion : run.assertions) {
    Diagnostics problems;
    status = std::max(status, check_assertion(assertion, scope, problems));
    diagnostics.append(std::move(problems));
  }
  return status;
}

}  // namespace loam::testing

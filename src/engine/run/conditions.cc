#include "engine/run/conditions.h"

#include <fmt/core.h>

#include "base/strings.h"
#include "value/convert.h"

namespace loam::engine {
namespace {

using state::CheckStatus;

Diagnostic& failure_of(RuleKind kind, Diagnostics& diagnostics) {
  switch (kind) {
    case RuleKind::variable_validation:
      return diagnostics.error("variable-invalid"_code, "Invalid value for variable");
    case RuleKind::output_precondition:
      return diagnostics.error("precondition-failed"_code,
                               "Module output value precondition failed");
    case RuleKind::resource_precondition:
      return diagnostics.error("precondition-failed"_code, "Resource precondition failed");
    case RuleKind::resource_postcondition:
      return diagnostics.error("postcondition-failed"_code, "Resource postcondition failed");
    case RuleKind::check_assertion: break;
  }
  return diagnostics.error("check-failed"_code, "Check block assertion failed");
}

/// The author's words for a failure; empty where they cannot be had or shown.
std::string message_of(RuleKind kind, const config::Condition& rule, const Value& message,
                       Diagnostics& diagnostics) {
  const Range range = hcl::range_of(*rule.error_message);
  if (message.marks() != Marks::none) {
    diagnostics
        .warning("secret-error-message"_code,
                 fmt::format("Error message refers to {} values",
                             message.is_sensitive() ? "sensitive" : "ephemeral"))
        .at(range)
        .because("The message is left out, since it would reveal them.")
        .fix("Describe the problem without the value.")
        .severity = kind == RuleKind::variable_validation ? Severity::error : Severity::warning;
    return {};
  }
  return std::string(trim(message.as_string()));
}

Value require_part(const Value& given, const hcl::Expression& expression, Type type,
                   const char* summary, Diagnostics& diagnostics) {
  const ValueResult value = convert(given, type);
  if (value && !value->is_null()) return *value;
  diagnostics.error("invalid-condition"_code, summary)
      .at(hcl::range_of(expression))
      .because(fmt::format("This must give a {}, and gives {}.", type.friendly_name(),
                           value ? "null" : "something else"))
      .fix("Correct the expression.");
  return Value::unknown(type);
}

void check_rule(const Checked& checked, RuleKind kind, const config::Condition& rule,
                const hcl::Scope& scope, Diagnostics& diagnostics) {
  Run& run = checked.run;
  const bool is_variable = kind == RuleKind::variable_validation;
  if (run.phase() == Phase::validate && !is_variable && kind != RuleKind::output_precondition) {
    // As in OpenTofu, the types of the results count only where there is an instance to check.
    static_cast<void>(hcl::evaluate(*rule.condition, scope, diagnostics));
    static_cast<void>(hcl::evaluate(*rule.error_message, scope, diagnostics));
    return;
  }
  Diagnostics problems;
  const Value result = require_part(
      hcl::evaluate(*rule.condition, scope, problems), *rule.condition, Type::boolean(),
      is_variable ? "Invalid variable validation result" : "Invalid condition result", problems);
  const Value words = hcl::evaluate(*rule.error_message, scope, problems);
  // As in OpenTofu, only a variable's rule may have a null message.
  const Value message = is_variable && words.is_null()
                            ? Value::string("")
                            : require_part(words, *rule.error_message, Type::string(),
                                           "Invalid error message", problems);
  CheckStatus status = result.is_true() ? CheckStatus::pass : CheckStatus::fail;
  if (!result.is_known())
    status = problems.has_errors() ? CheckStatus::error : CheckStatus::unknown;
  if (status == CheckStatus::unknown && kind == RuleKind::check_assertion &&
      run.phase() == Phase::plan) {
    problems.warning("check-unknown"_code, "Check block assertion known after apply")
        .at(hcl::range_of(*rule.condition))
        .because("The condition uses values that are known only after apply, and is checked then.");
  }
  diagnostics.append(std::move(problems));
  if (run.phase() == Phase::validate && !is_variable) return;

  std::string text =
      status == CheckStatus::fail ? message_of(kind, rule, message, diagnostics) : "";
  run.checks.report(checked.node, checked.module, checked.key, status, text);
  if (status != CheckStatus::fail) return;
  Diagnostics failures;
  Diagnostic& failure = failure_of(kind, failures);
  failure.at(checked.blame ? checked.blame : hcl::range_of(*rule.condition))
      .because(text.empty() ? "The condition is false." : std::move(text));
  failure.values = hcl::involved_values(*rule.condition, scope);
  if (is_variable) failure.trace.push_back("checked by the rule at " + rule.range.place());
  if (kind == RuleKind::check_assertion || (run.options.conditions_only_warn && !is_variable)) {
    append_as_warnings(std::move(failures), diagnostics);
  } else {
    diagnostics.append(std::move(failures));
  }
}

}  // namespace

void check_conditions(const Checked& checked, RuleKind kind,
                      const std::vector<config::Condition>& rules, const hcl::Scope& scope,
                      Diagnostics& diagnostics) {
  const std::size_t errors = diagnostics.error_count();
  for (const config::Condition& rule : rules) {
    check_rule(checked, kind, rule, scope, diagnostics);
    // A variable's later rules may rely on the earlier ones.
    if (kind == RuleKind::variable_validation && diagnostics.error_count() != errors) return;
  }
}

void append_as_warnings(Diagnostics problems, Diagnostics& diagnostics) {
  for (Diagnostic& problem : problems) {
    problem.severity = Severity::warning;
    diagnostics.add(std::move(problem));
  }
}

}  // namespace loam::engine

#include "testing/run/expectations.h"

#include <fmt/core.h>

#include <algorithm>

#include "address/reference.h"

namespace loam::testing {
namespace {

using state::CheckKind;

std::optional<Expectation> read_expectation(const hcl::Traversal& traversal,
                                            Diagnostics& diagnostics) {
  using Kind = address::Reference::Kind;
  const std::string_view root = traversal.root();
  if ((root == "output" || root == "check") && traversal.steps.size() > 1) {
    return Expectation{root == "check" ? CheckKind::check : CheckKind::output,
                       {.name = std::string(traversal.steps[1].name())},
                       {},
                       &traversal};
  }
  const auto reference = address::read_reference(traversal, diagnostics);
  if (!reference) return std::nullopt;
  if (reference->kind == Kind::variable) {
    return Expectation{CheckKind::variable, {.name = reference->name}, {}, &traversal};
  }
  if (reference->kind == Kind::resource) {
    return Expectation{CheckKind::resource, reference->resource, reference->key, &traversal};
  }
  diagnostics.error("expectation-invalid"_code, "Invalid `expect_failures` reference")
      .at(traversal.range())
      .because(fmt::format("{} has no conditions of its own that could fail.", traversal.text()))
      .fix("Name a variable, output, check block, resource or data source of the tested module.");
  return std::nullopt;
}

bool points_at(const Diagnostic& diagnostic, const std::vector<config::Condition>& conditions) {
  return std::ranges::any_of(conditions, [&](const config::Condition& condition) {
    return diagnostic.range == hcl::range_of(*condition.condition);
  });
}

bool is_about(const Diagnostic& diagnostic, const address::Resource& resource,
              const address::InstanceKey& key) {
  const std::string text = resource.text() + key.text();
  return diagnostic.address == text ||
         (key.is_none() && diagnostic.address.starts_with(text + "["));
}

bool is_variable_failure(const Diagnostic& diagnostic, const std::string& name,
                         const Outcome& outcome) {
  const auto variable = outcome.module.variables.find(name);
  if (diagnostic.code != "variable-invalid" || variable == outcome.module.variables.end()) {
    return false;
  }
  const auto input = outcome.inputs.find(name);
  return diagnostic.range == variable->second.range ||
         (input != outcome.inputs.end() && diagnostic.range == input->second.range);
}

bool is_check_failure(const Diagnostic& diagnostic, const std::string& name,
                      const Outcome& outcome) {
  const auto found = outcome.module.checks.find(name);
  if (found == outcome.module.checks.end() || !is_check_warning(diagnostic, outcome.checks)) {
    return false;
  }
  const config::Check& check = found->second;
  return points_at(diagnostic, check.assertions) ||
         (check.data_source && is_about(diagnostic, *check.data_source, {}));
}

/// A resource's failures carry its address. Those of other objects are known by their place.
bool fulfils(const Diagnostic& diagnostic, const Expectation& expected, const Outcome& outcome) {
  const std::string& name = expected.resource.name;
  const bool precondition = diagnostic.code == "precondition-failed";
  switch (expected.kind) {
    case CheckKind::variable: return is_variable_failure(diagnostic, name, outcome);
    case CheckKind::check: return is_check_failure(diagnostic, name, outcome);
    case CheckKind::resource:
      return (precondition || diagnostic.code == "postcondition-failed") &&
             is_about(diagnostic, expected.resource, expected.key);
    case CheckKind::output: break;
  }
  const auto output = outcome.module.outputs.find(name);
  return precondition && output != outcome.module.outputs.end() &&
         points_at(diagnostic, output->second.preconditions);
}

}  // namespace

std::vector<Expectation> read_expectations(const Run& run, Diagnostics& diagnostics) {
  std::vector<Expectation> expectations;
  for (const hcl::Traversal* traversal : run.expect_failures) {
    if (auto expectation = read_expectation(*traversal, diagnostics)) {
      expectations.push_back(*std::move(expectation));
    }
  }
  return expectations;
}

bool is_check_warning(const Diagnostic& diagnostic, const std::vector<state::CheckResult>& checks) {
  if (diagnostic.is_error()) return false;
  if (diagnostic.code == "check-failed" || diagnostic.code == "check-unknown") return true;
  // A check fails too if its data source cannot be read, and then has the summary as its message.
  const auto has_message = [&](const state::CheckedObject& object) {
    return std::ranges::count(object.failure_messages, diagnostic.summary) != 0;
  };
  return std::ranges::any_of(checks, [&](const state::CheckResult& check) {
    return check.kind == CheckKind::check && std::ranges::any_of(check.objects, has_message);
  });
}

Diagnostics hold_to(const std::vector<Expectation>& expectations, const Outcome& outcome,
                    Diagnostics found) {
  Diagnostics left;
  for (const Expectation& expected : expectations) {
    const auto is_it = [&](const Diagnostic& each) { return fulfils(each, expected, outcome); };
    if (std::ranges::any_of(found, is_it)) continue;
    left.error("expected-failure-missing"_code, "Missing expected failure")
        .at(expected.written->range())
        .because(fmt::format("No condition of {} failed.", expected.written->text()))
        .fix("Give the run values that break one, or remove it from expect_failures.");
  }
  for (Diagnostic& diagnostic : found) {
    const auto is_for = [&](const Expectation& each) { return fulfils(diagnostic, each, outcome); };
    if (std::ranges::any_of(expectations, is_for)) continue;
    Diagnostic kept = diagnostic;
    if (is_check_warning(kept, outcome.checks)) kept.severity = Severity::error;
    left.add(std::move(kept));
  }
  return left;
}

Diagnostics before_apply(const std::vector<Expectation>& expectations, const Outcome& outcome,
                         Diagnostics found) {
  Diagnostics left;
  for (Diagnostic& diagnostic : found) {
    if (is_check_warning(diagnostic, outcome.checks)) continue;
    for (const Expectation& expected : expectations) {
      if (!diagnostic.is_error() || !fulfils(diagnostic, expected, outcome)) continue;
      left.warning("expected-failure-in-plan"_code, expected.kind == CheckKind::variable
                                                        ? "Invalid Variable in test file"
                                                        : "Expected failure while planning")
          .because(
              fmt::format("{} failed as expected, but while planning, so the run cannot apply.",
                          expected.written->text()))
          .fix("Set command = plan in the run block.");
    }
    left.add(std::move(diagnostic));
  }
  return left;
}

}  // namespace loam::testing

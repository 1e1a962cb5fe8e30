#include "config/early_scope.h"

#include <fmt/core.h>

#include "base/limits.h"
#include "base/strings.h"

namespace loam::config {
namespace {

constexpr std::string_view early_rule =
    "Module sources and versions, backend and encryption settings and a provider's for_each are "
    "needed before planning starts";

template <typename T>
const T* find_early(const ByName<T>& declared, const address::Reference& reference,
                    std::string_view noun, Diagnostics& diagnostics) {
  const auto found = declared.find(reference.name);
  if (found != declared.end()) return &found->second;
  std::vector<std::string> names;
  for (const auto& entry : declared) names.push_back(entry.first);
  diagnostics.error("early-undeclared"_code, fmt::format("Undefined {}", noun))
      .at(reference.range)
      .because(fmt::format("This module has no {} named {}.", noun, quote(reference.name)))
      .fix(did_you_mean(reference.name, names, "Declare it."));
  return nullptr;
}

void refuse_late_value(std::string summary, std::string_view name, const Range& range,
                       Diagnostics& diagnostics) {
  diagnostics.error("not-known-early"_code, std::move(summary))
      .at(range)
      .because(fmt::format("{}, when {} is not available.", early_rule, name))
      .fix("Use only variables, locals and built-in functions here.");
}

/// The causes come first. Without a bound, a long chain of failed values would take quadratic time.
Diagnostics first_few(const Diagnostics& problems) {
  constexpr std::size_t most = 10;
  Diagnostics kept;
  for (const Diagnostic& problem : problems) {
    if (kept.size() < most) kept.add(problem);
  }
  kept.sort();
  return kept;
}

}  // namespace

hcl::Resolved EarlyScope::resolve(const hcl::Traversal& traversal, Diagnostics& diagnostics) const {
  using Kind = address::Reference::Kind;
  if (const auto reference = address::read_reference(traversal, diagnostics)) {
    if (reference->kind == Kind::variable || reference->kind == Kind::local) {
      return {declared_value(*reference, diagnostics), reference->steps};
    }
    if (reference->kind == Kind::path || reference->kind == Kind::engine) {
      return {setting_value(*reference, traversal.root(), diagnostics), reference->steps};
    }
    refuse_late_value(reference->output.empty() ? "Dynamic value in static context"
                                                : "Module output not supported in static context",
                      traversal.text(), reference->range, diagnostics);
  }
  return {Value::unknown(), traversal.steps.size()};
}

const hcl::Function* EarlyScope::function(std::string_view name, const Range& range,
                                          Diagnostics& diagnostics) const {
  if (!name.starts_with("provider::")) return library_.require(name, range, diagnostics);
  refuse_late_value("Provider function in static context", name, range, diagnostics);
  return nullptr;
}

Value EarlyScope::declared_value(const address::Reference& reference,
                                 Diagnostics& diagnostics) const {
  const Module& module = *config_.module;
  const bool is_local = reference.kind == address::Reference::Kind::local;
  const Local* local =
      is_local ? find_early(module.locals, reference, "local", diagnostics) : nullptr;
  const Variable* variable =
      is_local ? nullptr : find_early(module.variables, reference, "variable", diagnostics);
  if (local == nullptr && variable == nullptr) return Value::unknown();

  const std::string name = (is_local ? "local." : "var.") + reference.name;
  const auto [entry, is_new] = outcomes_.try_emplace(name);
  Outcome& outcome = entry->second;
  if (root_.depth_ == 0) root_.stack_.start();
  if (is_new && root_.depth_ < limits::nesting && !root_.stack_.is_spent()) {
    ++root_.depth_;
    outcome.value = is_local ? hcl::evaluate(*local->expression, *this, outcome.problems)
                             : variable_value(*variable, outcome.problems);
    --root_.depth_;
    outcome.problems = first_few(outcome.problems);
    outcome.done = true;
  }
  if (!outcome.done) {
    diagnostics.error("early-cycle"_code, "Circular reference")
        .at(is_local ? local->range : variable->range)
        .because(fmt::format("{} depends on itself, or on a chain of other values that is "
                             "over {} long or too deeply nested.",
                             name, limits::nesting))
        .fix(fmt::format("Break the chain, for example at {}.", reference.range.place()));
    return Value::unknown();
  }
  diagnostics.append(outcome.problems);
  if (!outcome.problems.has_errors()) return outcome.value;
  diagnostics.error("early-dependency-failed"_code, "Unable to compute static value")
      .at(reference.range)
      .because(fmt::format("{}, and {} has no value then.", early_rule, name))
      .fix("Correct the error about that value.");
  return Value::unknown();
}

Value EarlyScope::variable_value(const Variable& variable, Diagnostics& diagnostics) const {
  std::optional<Input> input;
  if (caller_ != nullptr) {
    const hcl::Content given =
        config_.call->body->partial_content({{{variable.name}}}, diagnostics);
    if (const hcl::Attribute* argument = given.find(variable.name)) {
      input = Input{.value = hcl::evaluate(*argument->expression, *caller_, diagnostics),
                    .range = hcl::range_of(*argument->expression)};
    }
  } else if (context_.root_variable) {
    input = context_.root_variable(variable, diagnostics);
  }
  if (diagnostics.has_errors()) return Value::unknown();
  if (input || variable.default_value) {
    return settle_variable(variable, input ? &*input : nullptr, "var." + variable.name,
                           diagnostics);
  }
  const bool root = caller_ == nullptr;
  diagnostics
      .error("early-variable-unset"_code,
             root ? "No value for required variable" : "Missing required variable in module call")
      .at(root ? variable.range : config_.call->range)
      .because(fmt::format("{}, and one of them uses var.{}.", early_rule, variable.name))
      .fix(root ? "Set it with -var, -var-file or TF_VAR_" + variable.name + "."
                : "Set it in this block.");
  return Value::unknown();
}

Value EarlyScope::setting_value(const address::Reference& reference, std::string_view root,
                                Diagnostics& diagnostics) const {
  const bool is_path = reference.kind == address::Reference::Kind::path;
  if (is_path && reference.name == "module") return Value::string(config_.directory);
  if (is_path && reference.name == "root") return Value::string(".");
  if (is_path && reference.name == "cwd") return Value::string(context_.start_directory);
  if (!is_path && reference.name == "workspace") return Value::string(context_.workspace);
  diagnostics.error("early-attribute"_code, fmt::format("Invalid {} attribute", quote(root)))
      .at(reference.range)
      .because(fmt::format("{}.{} is not available before planning.", root, reference.name))
      .fix(is_path ? "Use path.module, path.root or path.cwd." : "Use terraform.workspace.");
  return Value::unknown();
}

}  // namespace loam::config

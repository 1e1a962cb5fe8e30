#include "testing/run/variables.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/strings.h"
#include "hcl/type_defaults.h"

namespace loam::testing {
namespace {

bool calls_sensitive(const hcl::Expression& expression) {
  hcl::Uses uses;
  hcl::collect_uses(expression, uses);
  return std::ranges::any_of(uses.functions, [](const hcl::FunctionUse& use) {
    return use.name == "sensitive" || use.name == "core::sensitive";
  });
}

}  // namespace

hcl::Resolved Variables::Scope::resolve(const hcl::Traversal& traversal,
                                        Diagnostics& diagnostics) const {
  const auto& steps = traversal.steps;
  const bool is_run = traversal.root() == "run";
  if (steps.size() == 1 || (!is_run && traversal.root() != "var")) {
    diagnostics.error("test-name-unknown"_code, "Unknown variable")
        .at(steps.front().range)
        .because("The variables of a test can refer only to var.NAME and run.NAME.OUTPUT.")
        .fix("Compute other values in a module, and run that first.");
    return {Value::unknown(), steps.size()};
  }
  const std::string_view name = steps[1].name();
  if (is_run) {
    if (const Value* outputs = variables_.earlier_runs_.find(name)) return {*outputs, 2};
  } else if (std::optional<Value> value = variables_.value(name, level_, diagnostics)) {
    return {*std::move(value), 2};
  }
  diagnostics.error("test-value-missing"_code, "Unsupported attribute")
      .at(steps[1].range)
      .because(is_run ? fmt::format("No run called {} has applied before this one.", quote(name))
                      : fmt::format("The variable {} has no value here.", quote(name)))
      .fix(is_run ? "Name an earlier run of this file that does not have command = plan."
                  : "Set it in the file's variables block, if this is a run's, or with -var.");
  return {Value::unknown(), steps.size()};
}

Variables::Variables(project::Project& project, const TestFile& file, const Run& run,
                     const config::Module& module, Value earlier_runs)
    : command_line_(project.variables()),
      file_(file),
      run_(run),
      module_(module),
      earlier_runs_(std::move(earlier_runs)),
      functions_({.base_directory = project.module_directory(),
                  .home_directory = project.options().environment.get("HOME")}) {}

Value Variables::assigned(const hcl::Expression& expression, Level visible,
                          Diagnostics& diagnostics) {
  if (const auto known = assigned_.find(&expression); known != assigned_.end())
    return known->second;
  const std::size_t errors = diagnostics.error_count();
  Value result = hcl::evaluate(expression, Scope(*this, visible), diagnostics);
  // As in OpenTofu, a secret that is only passed on is as secret as the variable that takes it.
  if (!calls_sensitive(expression)) result = result.deep_unmarked();
  if (diagnostics.error_count() == errors) assigned_[&expression] = result;
  return result;
}

std::optional<config::Input> Variables::given(const config::Variable& variable, Level level,
                                              Diagnostics& diagnostics) {
  if (const auto own = run_.variables.find(variable.name);
      level == Level::run && own != run_.variables.end()) {
    return config::Input{assigned(*own->second, Level::file, diagnostics)};
  }
  if (const auto shared = file_.variables.find(variable.name);
      level >= Level::file && shared != file_.variables.end()) {
    return config::Input{assigned(*shared->second, Level::command_line, diagnostics)};
  }
  return command_line_.find(variable, project::RootVariables::Missing::omit, diagnostics);
}

std::optional<Value> Variables::value(std::string_view name, Level level,
                                      Diagnostics& diagnostics) {
  const config::Variable undeclared{.name = std::string(name)};
  const auto found = module_.variables.find(name);
  const config::Variable& variable = found == module_.variables.end() ? undeclared : found->second;
  const std::optional<config::Input> input = given(variable, level, diagnostics);
  if (!input && !variable.default_value) return std::nullopt;
  // A value of the wrong type may yet be hidden by a later level; if not, the engine reports it.
  Diagnostics unfit;
  Value settled =
      config::settle_variable(variable, input ? &*input : nullptr, variable.name, unfit);
  if (!input) return settled;
  if (unfit.has_errors()) return input->value.marked(settled.marks());
  if (level != Level::run || input->value.is_null()) return settled;
  // As in OpenTofu, an assertion sees the value as it was written, so `var.list == ["a"]` holds.
  const auto& defaults = variable.constraint.defaults;
  return (defaults ? defaults->fill(input->value) : input->value).marked(settled.marks());
}

config::Inputs Variables::inputs(Diagnostics& diagnostics) {
  for (const auto& [name, expression] : run_.variables) {
    if (!module_.variables.contains(name)) assigned(*expression, Level::file, diagnostics);
  }
  config::Inputs inputs;
  for (const auto& [name, variable] : module_.variables) {
    const std::size_t errors = diagnostics.error_count();
    if (std::optional<config::Input> input = given(variable, Level::run, diagnostics)) {
      inputs.emplace(name, *std::move(input));
    } else if (!variable.default_value && diagnostics.error_count() == errors) {
      project::report_missing_variable(variable, diagnostics);
    }
  }
  return inputs;
}

}  // namespace loam::testing

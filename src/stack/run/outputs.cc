#include "stack/run/outputs.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/file.h"
#include "base/strings.h"
#include "stack/run/stored_outputs.h"

namespace loam::stack {
namespace {

Value marked_output(const Value& value, bool is_sensitive) {
  return value.marked(is_sensitive ? Marks::sensitive : Marks::none);
}

Value with_secrets(const Value& outputs, const std::set<std::string>& names) {
  if (names.empty() || !outputs.is_known()) return outputs;
  auto members = members_of(outputs);
  for (auto& [name, member] : members) member = marked_output(member, names.contains(name));
  return object_of(members);
}

/// Adds the keys that only `mocks` has, as unknowns.
Value with_mocked_keys(const Value& real, const Value& mocks, bool is_deep) {
  auto members = members_of(real);
  for (const auto& [name, mock] : members_of(mocks)) {
    const auto [member, is_new] = members.emplace(name, Value::unknown());
    const bool are_maps =
        member->second.is_present() && member->second.type().is_keyed() && mock.type().is_keyed();
    if (!is_new && is_deep && are_maps)
      member->second = with_mocked_keys(member->second, mock, true);
  }
  return object_of(members);
}

Value allowed_mocks(const Section& dependency, const CommandLine& command) {
  constexpr std::string_view commands = "mock_outputs_allowed_terraform_commands";
  const bool is_allowed =
      dependency.value(commands).size() == 0 || dependency.lists(commands, command.name());
  return is_allowed ? dependency.value("mock_outputs") : Value();
}

void report_no_outputs(const Section& dependency, const Unit& unit, const CommandLine& command,
                       Diagnostics& diagnostics) {
  std::string remedy =
      fmt::format("Apply {} first, or both with \"loam run --all\".", quote(unit.name));
  if (command.needs_real_values()) {
    diagnostics.error(not_applied_code, "Dependency has no outputs")
        .at(dependency.range)
        .because(fmt::format(
            "The dependency {} has no outputs in its state{}.", quote(dependency.label),
            dependency.has("mock_outputs") ? ", and mock_outputs are never applied" : ""))
        .fix(std::move(remedy));
  } else if (command.name() == "plan") {
    diagnostics.warning("dependency-outputs-unknown"_code, "Dependency has no outputs yet")
        .at(dependency.range)
        .because("Its state has none, so they are planned as unknown.")
        .fix(std::move(remedy));
  }
}

}  // namespace

Value outputs_of(const state::State& state) {
  std::map<std::string, Value> outputs;
  for (const auto& [name, output] : state.outputs)
    outputs[name] = marked_output(output.value, output.sensitive);
  return object_of(outputs);
}

Value outputs_of(const plan::Plan& plan) {
  auto outputs = members_of(outputs_of(plan.previous_state));
  for (const plan::OutputChange& output : plan.outputs) {
    if (output.after.is_null()) {
      outputs.erase(output.name);  // As in a state.
    } else if (output.action != plan::Action::no_op) {
      outputs[output.name] = marked_output(output.after, output.sensitive);
    }
  }
  return object_of(outputs);
}

backend::Site backend_site(const std::string& directory, Environment environment,
                           const Cancellation& cancellation) {
  const std::string data = environment.get("TF_DATA_DIR");
  return {directory, resolve_path(directory, data.empty() ? ".terraform" : data),
          std::move(environment), &cancellation};
}

Value without_values(const Value& outputs) {
  auto members = members_of(outputs);
  for (auto& [name, member] : members) member = Value::unknown();
  return object_of(members);
}

Value fill_unknowns(const Value& truth, const Value& other) {
  if (truth.is_wholly_known() || other.is_null()) return truth;
  if (!truth.is_known() || !truth.type().is_keyed()) return other.marked(truth.marks());
  auto members = members_of(truth);
  for (auto& [name, member] : members) member = fill_unknowns(member, other.get(name));
  return object_of(members);
}

DependencyOutputs dependency_outputs(RunContext& context, const Section& dependency,
                                     const CommandLine& command, Diagnostics& diagnostics) {
  const Value mocks = allowed_mocks(dependency, command);
  if (!dependency.is_on("enabled", true) || dependency.is_on("skip_outputs")) {
    const Value made_up = mocks.is_null() ? object_of({}) : mocks;
    return {.truth = made_up, .stand_in = made_up, .is_mocked = !mocks.is_null()};
  }
  const Unit* unit = context.tree.find(dependency.text("config_path"));
  if (!context.states.contains(unit)) {
    refuse_setting("config_path", dependency.range_of("config_path"),
                   "must be the same as before the run began", diagnostics);
    return {Value::unknown(), Value::unknown()};
  }
  UnitState& state = context.states.at(unit);
  const std::lock_guard lock(state.mutex);
  if (!state.stored)
    state.stored = read_stored_outputs(context, *unit, dependency.range, state.stored_problems);
  diagnostics.append(state.stored_problems);

  const Value& stored = *state.stored;
  Value truth = state.planned.value_or(stored);
  const std::string strategy =
      dependency.text("mock_outputs_merge_strategy_with_state",
                      dependency.is_on("mock_outputs_merge_with_state") ? "shallow" : "no_merge");
  if (!state.planned && stored.is_known() && stored.size() == 0) {
    report_no_outputs(dependency, *unit, command, diagnostics);
    truth = mocks.is_null() ? Value::unknown() : without_values(mocks);
  } else if (!state.planned && strategy != "no_merge" && !command.needs_real_values() &&
             !command.is_destroy()) {
    truth = with_mocked_keys(stored, mocks, strategy == "deep_map_only");
  }
  const Value known_before = stored.size() == 0 ? truth : fill_unknowns(truth, stored);
  return {with_secrets(truth, state.secret_outputs),
          with_secrets(fill_unknowns(known_before, mocks), state.secret_outputs), truth != stored};
}

}  // namespace loam::stack

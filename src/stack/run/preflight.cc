#include <algorithm>
#include <utility>

#include "stack/copy/working_copy.h"
#include "stack/run/mocks.h"
#include "stack/run/outputs.h"
#include "stack/run/runner.h"

namespace loam::stack {
namespace {

/// An unknown for each output that the unit's module declares; unknown if that cannot be told.
Value declared_outputs(const Section& settings, const WorkingCopy& copy, Session& session) {
  const auto may_add_files = [](const Section& block) {
    return block.has("execute") &&
           (block.lists("commands", "init-from-module") || block.lists("commands", "init"));
  };
  const auto is_unknown = [](const Section* block) { return !block->as_value().is_wholly_known(); };
  const ModuleFacts facts = copy.facts(session);
  if (!facts.is_complete ||
      std::ranges::any_of(settings.only("terraform").sections, may_add_files) ||
      std::ranges::any_of(settings.all("generate"), is_unknown)) {
    return Value::unknown();
  }
  std::map<std::string, Value> outputs;
  for (const std::string& name : facts.outputs) outputs[name] = Value::unknown();
  return object_of(outputs);
}

}  // namespace

void check_before_applying(RunContext& context, Diagnostics& diagnostics) {
  Session& session = context.session;
  const CommandLine& command = session.options().command;
  std::map<const Unit*, Value> expected;
  std::map<std::string, Section> mocked;  // By place.
  const auto outputs = [&](const Section& dependency, Diagnostics& problems) {
    const auto found = expected.find(context.tree.find(dependency.text("config_path")));
    if (found != expected.end() && dependency.is_on("enabled", true) &&
        !dependency.is_on("skip_outputs"))
      return found->second;
    const DependencyOutputs stored = dependency_outputs(context, dependency, command, problems);
    if (stored.is_mocked) mocked.emplace(dependency.range.place(), dependency);
    return stored.truth;
  };
  for (const Unit* unit : context.tree.order()) {
    if (!unit->is_selected) continue;
    ReadRequest request{.path = unit->file, .roles = unit->file_roles, .is_draft = true};
    if (!command.is_destroy()) request.outputs = outputs;
    mocked.clear();
    UnitSettings draft = read_unit(session, request, diagnostics);
    for (const auto& [place, dependency] : std::exchange(mocked, {})) {
      if (rests_on_mocks(session, request, dependency)) refuse_mocks(dependency, diagnostics);
    }

    // Other problems may go away as the run goes on, or stop only this unit and its dependents.
    Diagnostics found = std::move(draft.deferred);
    WorkingCopy copy = WorkingCopy::locate(draft.merged, unit->directory, session.options());
    const bool is_listed = draft.merged.only("terraform").value("source").is_known() &&
                           copy.list(session, draft.merged, unit->directory, unit->role, found);
    expected[unit] = is_listed ? declared_outputs(draft.merged, copy, session) : Value::unknown();
    for (Diagnostic& problem : found) {
      if (problem.code == missing_output_code.name || problem.code == generate_conflict_code.name)
        diagnostics.add(std::move(problem));
    }
  }
}

}  // namespace loam::stack

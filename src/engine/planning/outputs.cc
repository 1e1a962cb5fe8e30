#include "engine/planning/outputs.h"

#include <algorithm>

#include "value/compare.h"

namespace loam::engine {
namespace {

plan::OutputChange output_change(const config::Output& output, const Value& value,
                                 const state::Output* stored) {
  plan::OutputChange change{.name = output.name,
                            .action = plan::Action::update,
                            .before = stored ? stored->value : Value(),
                            .after = value.deep_unmarked(),
                            .sensitive = output.sensitive || (stored && stored->sensitive)};
  const bool same =
      stored && stored->sensitive == output.sensitive && known_equal(change.before, change.after);
  if (same || (change.before.is_null() && change.after.is_null())) {
    change.action = plan::Action::no_op;
    if (!stored) change.after = Value();  // Nothing is stored, not even a type.
  } else if (!stored) {
    change.action = plan::Action::create;
  }
  return change;
}

}  // namespace

void store_output(const config::Output& output, const Value& value, state::State& state) {
  if (value.is_null()) {
    state.outputs.erase(output.name);
    return;
  }
  state.outputs[output.name] = {unknowns_as_null(value.deep_unmarked()), output.sensitive,
                                output.deprecated};
}

void plan_outputs(Run& run, const std::vector<bool>& evaluated, bool is_partial, plan::Plan& plan) {
  const Site& root = run.program.root();
  const std::map<std::string, state::Output>& stored = plan.previous_state.outputs;
  for (const Declaration& declaration : root.facts->declarations) {
    if (!declaration.output || !evaluated[root.node_of(declaration)]) continue;
    const Value& value = run.root().values[declaration.slot];
    const auto before = stored.find(declaration.output->name);
    plan.outputs.push_back(output_change(*declaration.output, value,
                                         before == stored.end() ? nullptr : &before->second));
    if (value.is_wholly_known()) store_output(*declaration.output, value, plan.prior_state);
  }
  for (const auto& [name, output] : stored) {
    if (is_partial || root.config->module->outputs.contains(name)) continue;
    plan.outputs.push_back({name, plan::Action::destroy, output.value, {}, output.sensitive});
  }
  std::sort(plan.outputs.begin(), plan.outputs.end(),
            [](const auto& a, const auto& b) { return a.name < b.name; });
}

}  // namespace loam::engine

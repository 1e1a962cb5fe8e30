#include <stdexcept>

#include "engine/applying/operations.h"
#include "engine/instance/instances.h"
#include "engine/instance/recall.h"
#include "engine/planning/outputs.h"
#include "engine/run/provider_settings.h"

namespace loam::engine {
namespace {

config::Inputs planned_variables(const plan::Plan& plan, const config::Inputs& ephemeral) {
  config::Inputs variables = ephemeral;
  for (const auto& [name, value] : plan.variables) {
    variables[name] = {value, config::Input::Origin::plan};
  }
  return variables;
}

decltype(RunOptions::is_absent) absence_in(const plan::Plan& plan) {
  if (plan.mode == plan::Mode::normal && plan.targets.empty() && plan.excludes.empty())
    return nullptr;
  return [&plan](const Node& node, const address::Instance& address) {
    return node.mode() != address::Mode::ephemeral && !plan.prior_state.find(address) &&
           !find_change(plan, address);
  };
}

class ApplyPass {
 public:
  ApplyPass(Run& run, const plan::Plan& plan, state::Sink& sink)
      : run_(run),
        program_(run.program),
        plan_(plan),
        order_(order_apply(program_, plan)),
        ledger_(plan.prior_state, sink) {}

  state::State run(Diagnostics& diagnostics) {
    prepare_providers(program_, order_.needed, run_.providers);
    run_.checks.expect_all(plan_.checks);
    const std::vector<bool> done = run_.perform(
        order_.graph, [this](TaskId task) { return lane(task); },
        [this](TaskId task, Diagnostics& problems) { return run_task(task, problems); },
        diagnostics,
        {.name = [this](TaskId task) { return task_name(program_, order_, task); },
         .provider = [this](TaskId task) { return operation_of(task).provider; }});
    warn_of_waiting(done, diagnostics);
    state::State state = ledger_.take();
    store_outputs(done, state);
    state.checks = plan_.mode == plan::Mode::refresh_only ? plan_.checks : run_.checks.results();
    return state;
  }

 private:
  [[nodiscard]] const Operation& operation_of(TaskId task) const {
    return order_.operations[task - program_.nodes.size()];
  }

  [[nodiscard]] Lane lane(TaskId task) const {
    const std::size_t nodes = program_.nodes.size();
    if (task < nodes) return order_.needed[task] ? lane_of(program_.nodes[task]) : Lane::none;
    if (task >= nodes + order_.operations.size()) return Lane::none;
    return operation_lane(operation_of(task).node);
  }

  Parts run_task(TaskId task, Diagnostics& diagnostics) {
    if (task >= program_.nodes.size()) {
      const Operation& operation = operation_of(task);
      if (!operation.removes)
        return {.put_off = !perform_write(run_, ledger_, surprises_, operation, diagnostics)};
      perform_removal(run_, ledger_, operation, diagnostics);
      return {};
    }
    const Node& node = program_.nodes[task];
    const bool is_stored = node.declaration->resource && node.mode() != address::Mode::ephemeral;
    if (!is_stored || plan_.mode == plan::Mode::destroy) {
      return recall_node(run_, node, plan_.prior_state, diagnostics);
    }
    recall_planned(run_, node, plan_, diagnostics);
    return {};
  }

  /// Without an error, an operation is left undone only if it, or one before it, was put off.
  void warn_of_waiting(const std::vector<bool>& done, Diagnostics& diagnostics) const {
    if (diagnostics.has_errors()) return;
    std::vector<std::string> waiting;
    for (std::size_t index = 0; index < order_.operations.size(); ++index) {
      const auto task = static_cast<TaskId>(program_.nodes.size() + index);
      if (!done[task]) waiting.push_back(task_name(program_, order_, task));
    }
    if (!waiting.empty()) surprises_.warn_of_waiting(waiting, diagnostics);
  }

  /// Those that were known while planning are in the prior state already.
  void store_outputs(const std::vector<bool>& done, state::State& state) {
    const Site& root = program_.root();
    for (const plan::OutputChange& change : plan_.outputs) {
      if (change.action == plan::Action::destroy) state.outputs.erase(change.name);
      if (change.after.is_wholly_known()) continue;
      const Declaration& output = *root.facts->find("output." + change.name);
      if (!done[root.node_of(output)]) continue;
      store_output(*output.output, run_.root().values[output.slot], state);
    }
  }

  Run& run_;
  const Program& program_;
  const plan::Plan& plan_;
  const ApplyOrder order_;
  Ledger ledger_;
  Surprises surprises_;
};

}  // namespace

state::State apply(const Context& context, const plan::Plan& plan,
                   const config::Inputs& ephemeral_variables, state::Sink& sink,
                   Diagnostics& diagnostics) {
  if (plan.errored) throw std::logic_error("an incomplete plan reached the apply");
  // An import that has no resource block got into the plan only if its block was generated.
  const std::unique_ptr<Program> program = load_program(
      context.config, plan.prior_state, context.providers, Loading::generating, diagnostics);
  if (!program) return plan.previous_state;

  sink.begin(plan.prior_state);
  const config::Inputs variables = planned_variables(plan, ephemeral_variables);
  const bool is_normal = plan.mode == plan::Mode::normal;
  ProviderPool providers(context.providers, context.cancellation);
  Run run(context, *program, providers,
          {.phase = Phase::apply,
           .variables = variables,
           .plan_timestamp = plan.timestamp,
           .conditions_only_warn = !is_normal,
           .unknown_repetition = is_normal ? Unknowns::refused : Unknowns::tolerated,
           .is_absent = absence_in(plan)});
  state::State state = ApplyPass(run, plan, sink).run(diagnostics);
  if (!plan.targets.empty() || !plan.excludes.empty()) {
    diagnostics.warning("partial-apply"_code, "Applied changes may be incomplete")
        .because("The plan was made with -target or -exclude, so changes and outputs may be left.")
        .fix("Run `loam plan` to see them.");
  }
  diagnostics.sort();
  return state;
}

}  // namespace loam::engine

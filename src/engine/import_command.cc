#include <fmt/core.h>

#include "engine/instance/instances.h"
#include "engine/instance/recall.h"
#include "engine/instance/refresh.h"

namespace loam::engine {
namespace {

void import_into(Run& run, const Node& node, const address::Instance& address,
                 const std::string& id, state::State& state, Diagnostics& diagnostics) {
  Subject subject(run, &node, address, diagnostics);
  const Frame* frame = run.root().descendant(address.module);
  Iteration iteration{address.key, Value::unknown()};
  if (frame && node.provider.key) {
    const Expansion expansion = expand_in(run, *frame, subject.config().repetition, diagnostics);
    if (const auto position = expansion.find(address.key))
      iteration = expansion.instances[*position];
  }
  // The module's instances may not be known yet, which only matters for choosing a provider's.
  const bool connected = frame ? subject.connect(*frame, iteration)
                               : subject.connect(run.program.nodes[node.provider.node], {});
  if (!connected) return;
  subject.report(event::Kind::import_start, plan::Action::no_op, {}, id);
  const std::optional<Prior> prior = adopt(subject, id);
  if (!prior) return;
  subject.report(event::Kind::import_complete, plan::Action::no_op, prior->value, id);
  state::Instance instance = with_object(state.find(address), {}, prior->object);
  instance.provider_key = subject.provider_key;
  state.put(address, subject.provider_node->provider_config, std::move(instance));
}

const Node* find_import_target(const Program& program, const state::State& state,
                               const address::Instance& address, Diagnostics& diagnostics) {
  const Node* node = program.find_resource(address.config());
  if (!node || node->mode() != address::Mode::managed) {
    diagnostics
        .error("import-target-missing"_code,
               fmt::format("resource address \"{}\" does not exist in the configuration.",
                           address.text()))
        .fix(fmt::format("Write a block resource \"{}\" \"{}\" first.", address.resource.type,
                         address.resource.name));
    return nullptr;
  }
  if (const state::Instance* stored = state.find(address); stored && stored->current) {
    diagnostics.error("already-managed"_code, "Resource already managed by Loam")
        .because(fmt::format("The state has an object at {} already.", address.text()))
        .fix("Import into another address, or first forget that object with `loam state rm`.");
    return nullptr;
  }
  return node;
}

}  // namespace

state::State import_object(const Context& context, const state::State& state,
                           const config::Inputs& variables, const address::Instance& address,
                           const std::string& id, Diagnostics& diagnostics) {
  state::State result = state;
  const auto program = load_program(context.config, {}, context.providers, false, diagnostics);
  const Node* target =
      program ? find_import_target(*program, state, address, diagnostics) : nullptr;
  if (!target) return result;

  // Only what the provider's settings and the module's instances come from is evaluated.
  TaskGraph graph = program->graph;
  const TaskId import = graph.add();
  graph.order(target->provider.node, import);
  if (const Site& site = *target->site; site.parent)
    graph.order(site.parent->node_of(*site.call), import);
  if (target->provider.key) graph.order(target->id, import);
  std::vector<bool> needed(graph.size());
  needed[import] = true;
  graph.include_awaited(needed);

  ProviderPool providers(context.providers, context.cancellation);
  Run run(context, *program, providers,
          {.phase = Phase::inspect,
           .variables = variables,
           .conditions_only_warn = true,
           .unknown_repetition = Unknowns::tolerated});
  run.perform(
      graph, [&](TaskId task) { return needed[task] ? Lane::operation : Lane::none; },
      [&](TaskId task, Diagnostics& problems) {
        if (task == import) {
          import_into(run, *target, address, id, result, problems);
        } else if (report_static_problems(program->nodes[task], problems)) {
          return recall_node(run, program->nodes[task], state, problems);
        }
        return Parts{};
      },
      diagnostics);
  diagnostics.sort();
  return result;
}

}  // namespace loam::engine

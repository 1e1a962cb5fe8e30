#include "engine/evaluate.h"

#include "engine/instance/instances.h"
#include "engine/instance/recall.h"

namespace loam::engine {

struct Evaluator::Session {
  explicit Session(const Context& context) : providers(context.providers, context.cancellation) {}

  std::unique_ptr<Program> program;
  ProviderPool providers;
  std::optional<Run> run;
  std::optional<ModuleScope> module_scope;
  hcl::Scope empty_scope;  // If the configuration could not be loaded.
};

Evaluator::Evaluator(const Context& context, const state::State& state, const plan::Plan* plan,
                     const config::Inputs& variables, Diagnostics& diagnostics)
    : session_(std::make_unique<Session>(context)) {
  session_->program =
      load_program(context.config, {}, context.providers, Loading::ordinary, diagnostics);
  if (!session_->program) return;
  const Program& program = *session_->program;
  Run& run = session_->run.emplace(context, program, session_->providers,
                                   RunOptions{.phase = Phase::inspect,
                                              .variables = variables,
                                              .plan_timestamp = plan ? plan->timestamp : "",
                                              .conditions_only_warn = true,
                                              .unknown_repetition = Unknowns::tolerated,
                                              .console = true});
  session_->module_scope.emplace(run, run.root());
  const auto is_evaluated = [&](const Node& node) {
    if (node.kind() == NodeKind::resource) return node.mode() != address::Mode::ephemeral;
    return node.kind() <= NodeKind::call_done;
  };
  run.perform(
      program.graph,
      [&](TaskId id) { return is_evaluated(program.nodes[id]) ? Lane::evaluation : Lane::none; },
      [&](TaskId id, Diagnostics& problems) {
        const Node& node = program.nodes[id];
        if (!report_static_problems(node, problems)) return Parts{};
        if (!plan || node.kind() != NodeKind::resource)
          return recall_node(run, node, state, problems);
        recall_planned(run, node, *plan, problems);
        return Parts{};
      },
      diagnostics);
  diagnostics.sort();
}

Evaluator::~Evaluator() = default;

Value Evaluator::evaluate(const hcl::Expression& expression, Diagnostics& diagnostics) const {
  // A wrong reference is an error even where the expression would not reach it.
  hcl::Uses uses;
  hcl::collect_uses(expression, uses);
  const std::size_t errors = diagnostics.error_count();
  for (const hcl::Traversal* traversal : uses.traversals) {
    static_cast<void>(scope().resolve(*traversal, diagnostics));
  }
  if (diagnostics.error_count() != errors) return Value::unknown();
  return hcl::evaluate(expression, scope(), diagnostics);
}

const hcl::Scope& Evaluator::scope() const {
  return session_->module_scope ? *session_->module_scope : session_->empty_scope;
}

Value Evaluator::output(std::string_view name) const {
  if (!session_->run) return Value::unknown();
  return session_->run->root().outputs().get(name);
}

}  // namespace loam::engine

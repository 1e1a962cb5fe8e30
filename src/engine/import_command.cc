#include <fmt/core.h>

#include <mutex>
#include <stdexcept>

#include "engine/analysis/dependencies.h"
#include "engine/analysis/selection.h"
#include "engine/instance/arguments.h"
#include "engine/instance/instances.h"
#include "engine/instance/reading.h"
#include "engine/instance/recall.h"
#include "engine/instance/refresh.h"
#include "engine/planning/outputs.h"

namespace loam::engine {
namespace {

/// Evaluates the configuration against the state, adopting one object on the way. Data sources
/// are read too, since a provider's settings may come from them.
class ImportPass {
 public:
  ImportPass(Run& run, const state::State& state, const Node& target,
             const address::Instance& address, const std::string& id)
      : run_(run), stored_(state), target_(target), address_(address), id_(id), result_(state) {}

  state::State run(Diagnostics& diagnostics) {
    const Program& program = run_.program;
    const Selection used(program, {}, {});
    const std::vector<bool> done = run_.perform(
        program.graph,
        [&](TaskId id) {
          const NodeKind kind = program.nodes[id].kind();
          const bool skipped = kind == NodeKind::import || kind == NodeKind::check;
          return used.nodes()[id] && !skipped ? Lane::operation : Lane::none;
        },
        [&](TaskId id, Diagnostics& problems) { return run_node(program.nodes[id], problems); },
        diagnostics);
    for (const Declaration& each : program.root().facts->declarations) {
      if (!each.output || !done[program.root().node_of(each)]) continue;
      store_output(*each.output, run_.root().values[each.slot], result_);
    }
    return std::move(result_);
  }

 private:
  Parts run_node(const Node& node, Diagnostics& diagnostics) {
    if (!node.declaration->resource || node.mode() == address::Mode::ephemeral) {
      if (!report_static_problems(node, diagnostics)) return {};
      return recall_node(run_, node, stored_, diagnostics);
    }
    // A managed resource's body may still be an empty stub: that is what importing is for.
    if (node.mode() == address::Mode::data || !node.declaration->schema) {
      if (!report_static_problems(node, diagnostics)) return {};
    }
    for (const Slot& slot : expand_resource(run_, node, diagnostics)) {
      slot.set(stored_value(stored_.find(slot.address()), *node.declaration->schema.block));
      if (node.mode() == address::Mode::data && node.declaration->resource->check.empty()) {
        read(slot, diagnostics);
      }
    }
    if (&node == &target_ && !diagnostics.has_errors()) import(diagnostics);
    return {};
  }

  void read(const Slot& slot, Diagnostics& diagnostics) {
    Subject subject(run_, slot.node, slot.address(), diagnostics);
    const Value config = evaluate_arguments(*slot.node->declaration, slot.scope(run_), diagnostics);
    // What it waits for may not exist yet, and then neither can it be read.
    if (subject.failed() || !config.is_wholly_known() || waits_for_missing(*slot.node)) return;
    if (!subject.connect(*slot.frame, slot.iteration())) return;
    if (const std::optional<Value> result = read_data_source(subject, config)) {
      slot.set(*result);
      keep(subject, data_object(subject, *result, config));
    }
  }

  [[nodiscard]] bool waits_for_missing(const Node& data_source) const {
    for (const NodeId id : read_blockers(run_.program, data_source)) {
      const Node& blocker = run_.program.nodes[id];
      if (!blocker.declaration->resource) continue;
      for (const Frame& frame : run_.frames(*blocker.site)) {
        if (!frame.resources[blocker.declaration->slot].whole().is_wholly_known()) return true;
      }
    }
    return false;
  }

  void import(Diagnostics& diagnostics) {
    const std::optional<Slot> slot = find_slot(run_, target_, address_);
    if (!slot) {
      diagnostics
          .error("import-target-missing"_code, "Configuration for import target does not exist")
          .because(fmt::format("The configuration has no instance {}, or none that is known "
                               "before apply.",
                               address_.text()))
          .fix("Use a key that the resource's count or for_each gives, and likewise for modules.");
      return;
    }
    Subject subject(run_, &target_, address_, diagnostics);
    if (!subject.connect(*slot->frame, slot->iteration())) return;
    subject.report(event::Kind::import_start, plan::Action::no_op, {}, id_);
    const std::optional<Prior> prior = adopt(subject, id_);
    if (!prior) return;
    subject.report(event::Kind::import_complete, plan::Action::no_op, prior->value, id_);
    slot->set(prior->value);
    keep(subject, prior->object);
  }

  void keep(const Subject& subject, state::ObjectPtr object) {
    const std::scoped_lock lock(mutex_);
    put_object(result_, subject, std::move(object));
  }

  Run& run_;
  const state::State& stored_;
  const Node& target_;
  const address::Instance& address_;
  const std::string& id_;
  std::mutex mutex_;  // Guards the result.
  state::State result_;
};

const Node* find_import_target(const Program& program, const state::State& state,
                               const address::Instance& address, Diagnostics& diagnostics) {
  const Node* node = program.find_resource(address.config());
  if (!node) throw std::logic_error("an import into a resource that is not declared");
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
  const auto program =
      load_program(context.config, {}, context.providers, Loading::ordinary, diagnostics);
  const Node* target =
      program ? find_import_target(*program, state, address, diagnostics) : nullptr;
  if (!target) return state;
  ProviderPool providers(context.providers, context.cancellation);
  Run run(context, *program, providers,
          {.phase = Phase::inspect,
           .variables = variables,
           .conditions_only_warn = true,
           .unknown_repetition = Unknowns::tolerated});
  state::State result = ImportPass(run, state, *target, address, id).run(diagnostics);
  diagnostics.sort();
  return result;
}

}  // namespace loam::engine

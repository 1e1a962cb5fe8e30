#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "engine/analysis/dependencies.h"
#include "engine/planning/outputs.h"
#include "engine/planning/passes.h"
#include "engine/planning/planning.h"
#include "engine/planning/relevance.h"
#include "engine/run/named_values.h"
#include "engine/run/provider_settings.h"

namespace loam::engine {
namespace {

decltype(RunOptions::is_absent) absence_in(const Pass& pass) {
  const bool refreshes = pass.options.mode == plan::Mode::refresh_only;
  if (!refreshes && !pass.selection.is_partial()) return nullptr;
  return [&pass, refreshes](const Node& node, const address::Instance& address) {
    if (pass.stored.find(address)) return false;
    return (refreshes && node.mode() == address::Mode::managed) ||
           !pass.selection.includes(node, address);
  };
}

/// Whether a key that the expansion lacks is of its kind, and would leave no gap in it.
bool can_follow(const Expansion& expansion, const address::InstanceKey& key) {
  if (key.is_none()) return expansion.shape == Expansion::Shape::single;
  if (key.name()) return expansion.shape == Expansion::Shape::for_each;
  return expansion.shape == Expansion::Shape::count &&
         key == address::InstanceKey(std::ssize(expansion.instances));
}

class ConfigurationPass {
 public:
  explicit ConfigurationPass(const Pass& pass)
      : pass_(pass),
        program_(pass.program),
        run_(pass.context, pass.program, pass.providers,
             {.variables = pass.options.variables,
              .plan_timestamp = pass.plan.timestamp,
              .conditions_only_warn = pass.options.mode != plan::Mode::normal,
              .constants = &pass.constants,
              .is_absent = absence_in(pass)}),
        planning_{run_,
                  pass.options,
                  pass.selection,
                  pass.stored,
                  pass.moves,
                  Draft(pass.plan),
                  {},
                  std::vector<std::atomic<bool>>(program_.nodes.size())},
        graph_(pass.program.graph),
        chosen_(pass.selection.nodes()),
        stored_by_node_(program_.nodes.size()) {}

  void run(Diagnostics& diagnostics) {
    sort_stored_objects();
    prepare_providers(program_, chosen_, pass_.providers);
    std::vector<bool> done = run_.perform(
        graph_, [this](TaskId id) { return lane(id); },
        [this](TaskId id, Diagnostics& problems) { return run_task(id, problems); }, diagnostics,
        {.name = [this](TaskId id) { return blockless(id).address.text(); },
         .provider = [this](TaskId id) { return blockless(id).provider_node(program_); }});
    for (NodeId id = 0; id < program_.nodes.size(); ++id) done[id] = done[id] && chosen_[id];
    planning_.draft.finish();
    pass_.plan.unread_objects = planning_.unread_objects;
    plan_outputs(run_, done, pass_.selection.is_partial(), pass_.plan);
    pass_.plan.checks = run_.checks.results();
    if (pass_.options.mode != plan::Mode::destroy)
      pass_.plan.relevant_attributes = relevant_attributes(run_, done, pass_.plan);
    if (diagnostics.has_errors()) return;
    planning_.imports.check_all_used(run_, done, diagnostics);
    pass_.moves.check_sources_are_gone(run_, diagnostics);
    warn_of_keyless_replacements(diagnostics);
  }

 private:
  /// What the parts of a resource's task work on.
  struct Instances {
    std::vector<Slot> slots;
    std::vector<StoredObject> leftovers;
    std::vector<NodeId> blockers;
  };

  /// Objects without a block get tasks of their own, after those of the nodes.
  void sort_stored_objects() {
    for (StoredObject& object : list_objects(program_, pass_.stored)) {
      if (object.node) {
        stored_by_node_[object.node->id].push_back(std::move(object));
      } else if (pass_.selection.names(object.address)) {
        const TaskId task = graph_.add();
        if (object.address.resource.mode == address::Mode::managed) {
          graph_.order(object.provider_node(program_), task);
          if (planning_.plans_changes()) note_removal_from(object.address.module);
        }
        blockless_.push_back(std::move(object));
      }
    }
    chosen_.resize(graph_.size(), true);
    graph_.include_awaited(chosen_);
  }

  /// The data sources that depend on these modules wait for the apply.
  void note_removal_from(const address::ModuleInstance& module) {
    const Site* site = &program_.root();
    for (const address::ModuleStep& step : module.steps) {
      const Declaration* call = site->facts->find("module." + step.call);
      if (!call) return;
      planning_.changing[site->node_of(*call) + 1] = true;
      site = site->children[call->slot];
    }
  }

  [[nodiscard]] const StoredObject& blockless(TaskId id) const {
    return blockless_[id - program_.nodes.size()];
  }

  [[nodiscard]] Lane lane(TaskId id) const {
    if (id >= program_.nodes.size()) {  // A data source is only dropped, and may have no provider.
      return blockless(id).address.resource.mode == address::Mode::managed ? Lane::operation
                                                                           : Lane::evaluation;
    }
    return chosen_[id] ? lane_of(program_.nodes[id]) : Lane::none;
  }

  Parts run_task(TaskId id, Diagnostics& diagnostics) {
    if (id >= program_.nodes.size()) {
      plan_leftover(planning_, blockless(id), diagnostics);
      return {};
    }
    const Node& node = program_.nodes[id];
    switch (node.kind()) {
      case NodeKind::provider: return configure_provider(run_, node, diagnostics);
      case NodeKind::resource: return plan_resource(node, diagnostics);
      case NodeKind::import:
        if (pass_.options.mode == plan::Mode::normal) {
          planning_.imports.evaluate(run_, node, diagnostics);
        }
        break;
      default: evaluate_node(run_, node, diagnostics);
    }
    return {};
  }

  Parts plan_resource(const Node& node, Diagnostics& diagnostics) {
    const Selection& selection = pass_.selection;
    std::vector<Slot> slots = expand_resource(run_, node, diagnostics);
    std::vector<StoredObject> leftovers = std::move(stored_by_node_[node.id]);
    std::erase_if(leftovers, [&](const StoredObject& object) {
      return !selection.includes(node, object.address) ||
             (object.deposed.empty() && find_slot(run_, node, object.address));
    });
    const bool managed = node.mode() == address::Mode::managed;
    if (managed && !planning_.plans_changes()) keep_in_view(node, leftovers, slots);
    if (selection.is_partial()) {
      std::erase_if(slots, [&](const Slot& slot) {
        if (selection.includes(node, slot.address())) return false;
        slot.set(stored_value(pass_.stored.find(slot.address()), *node.declaration->schema.block));
        return true;
      });
    }
    const auto all = std::make_shared<const Instances>(
        Instances{std::move(slots), std::move(leftovers),
                  managed ? std::vector<NodeId>() : read_blockers(program_, node)});
    return {.count = all->slots.size() + all->leftovers.size(),
            .run =
                [this, managed, all](std::size_t part, Diagnostics& problems) {
                  if (part >= all->slots.size()) {
                    plan_leftover(planning_, all->leftovers[part - all->slots.size()], problems);
                  } else if (managed) {
                    plan_managed(planning_, all->slots[part], problems);
                  } else {
                    plan_read(planning_, all->slots[part], all->blockers, problems);
                  }
                },
            .lane = operation_lane(&node),
            .name =
                [all](std::size_t part) {
                  const std::size_t wanted = all->slots.size();
                  return (part < wanted ? all->slots[part].address()
                                        : all->leftovers[part - wanted].address)
                      .text();
                }};
  }

  /// A refresh destroys nothing, so expressions still see the instances that a block has lost.
  void keep_in_view(const Node& node, const std::vector<StoredObject>& leftovers,
                    std::vector<Slot>& slots) {
    const Declaration& block = *node.declaration;
    std::map<Frame*, Expansion> widened;
    for (const StoredObject& object : leftovers) {
      Frame* frame = run_.root().descendant(object.address.module);
      if (!frame || !object.deposed.empty()) continue;
      Expansion& expansion =
          widened.try_emplace(frame, frame->resources[block.slot].expansion()).first->second;
      if (can_follow(expansion, object.address.key)) {
        expansion.instances.push_back({object.address.key});
      }
    }
    for (auto& [frame, expansion] : widened) {
      std::sort(expansion.instances.begin(), expansion.instances.end(),
                [](const Iteration& a, const Iteration& b) { return a.key < b.key; });
    }
    for (Slot& slot : slots) {
      const auto found = widened.find(slot.frame);
      if (found != widened.end()) slot.position = *found->second.find(slot.iteration().key);
    }
    for (auto& [frame, expansion] : widened) {
      frame->resources[block.slot].reset(std::move(expansion), block.schema.block->type);
    }
  }

  void warn_of_keyless_replacements(Diagnostics& diagnostics) const {
    for (const address::Instance& requested : pass_.options.replace) {
      const Node* node = program_.find_resource(requested.config());
      if (!node || !requested.key.is_none()) continue;
      if (shape_of(node->declaration->resource->repetition) == Expansion::Shape::single) continue;
      diagnostics
          .warning("replace-needs-key"_code, "Incompletely-matched force-replace resource instance")
          .because(
              fmt::format("{} has count or for_each, so -replace matches none of its instances.",
                          requested.text()))
          .fix("Give -replace once for each instance, with its key.");
    }
  }

  const Pass& pass_;
  const Program& program_;
  Run run_;
  Planning planning_;
  TaskGraph graph_;
  std::vector<bool> chosen_;
  std::vector<std::vector<StoredObject>> stored_by_node_;
  std::vector<StoredObject> blockless_;
};

}  // namespace

void plan_configuration(const Pass& pass, Diagnostics& diagnostics) {
  ConfigurationPass(pass).run(diagnostics);
}

}  // namespace loam::engine

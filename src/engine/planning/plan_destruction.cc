#include <algorithm>
#include <set>

#include "engine/instance/difference.h"
#include "engine/instance/recall.h"
#include "engine/planning/passes.h"
#include "engine/planning/planning.h"
#include "engine/planning/relevance.h"

namespace loam::engine {
namespace {

/// The module instances in which something holds of a resource. It holds for an object in another
/// instance of the same module only if it holds in that instance.
class ResourceSet {
 public:
  bool insert(const std::string& resource, const address::ModuleInstance& seen_from) {
    return members_[resource].insert(seen_from).second;
  }

  [[nodiscard]] bool contains(const std::string& resource,
                              const address::ModuleInstance& seen_from) const {
    const auto found = members_.find(resource);
    if (found == members_.end()) return false;
    const address::ModulePath path = seen_from.path();
    return found->second.contains(seen_from) ||
           std::any_of(found->second.begin(), found->second.end(),
                       [&](const address::ModuleInstance& each) { return each.path() != path; });
  }

 private:
  std::map<std::string, std::set<address::ModuleInstance>> members_;
};

/// `-target` takes along what depends on its objects; `-exclude` spares what its objects need.
std::vector<StoredObject> doomed_objects(const Pass& pass) {
  std::vector<StoredObject> objects = list_objects(pass.program, pass.stored);
  const Selection& selection = pass.selection;
  if (!selection.is_partial()) return objects;
  const bool targeted = selection.is_targeted();
  const std::vector<std::string> none;
  std::vector<bool> reached(objects.size());  // Doomed if targeting, else spared.
  ResourceSet spreading;
  for (bool grew = true; grew;) {
    grew = false;
    for (std::size_t index = 0; index < objects.size(); ++index) {
      if (reached[index]) continue;
      const address::Instance& address = objects[index].address;
      const state::Dependencies& stored = objects[index].object->dependencies;
      const std::vector<std::string> self = {address.config().text()};
      const std::vector<std::string>& needs = stored ? *stored : none;
      const auto is_spreading = [&](const auto& name) {
        return spreading.contains(name, address.module);
      };
      if (selection.names(address) != targeted &&
          std::ranges::none_of(targeted ? needs : self, is_spreading)) {
        continue;
      }
      reached[index] = grew = true;
      for (const std::string& name : targeted ? self : needs)
        spreading.insert(name, address.module);
    }
  }
  std::vector<StoredObject> doomed;
  for (std::size_t index = 0; index < objects.size(); ++index) {
    if (reached[index] == targeted) doomed.push_back(std::move(objects[index]));
  }
  return doomed;
}

/// Without a refresh, nothing has brought the object to its present type and schema yet.
std::optional<Prior> convert_doomed(const Moves& moves, Subject& subject,
                                    const StoredObject& doomed) {
  const auto origin = moves.origins().find(doomed.address);
  if (origin == moves.origins().end() || origin->second.resource.type == subject.type()) {
    return upgrade(subject, *doomed.object);
  }
  return change_type(subject, *doomed.object, doomed.resource->provider.provider,
                     origin->second.resource.type);
}

void plan_doomed(const Moves& moves, Run& run, Draft& draft, const StoredObject& doomed,
                 bool refreshed, Diagnostics& diagnostics) {
  Subject subject(run, doomed.node, doomed.address, diagnostics);
  subject.deposed = doomed.deposed;
  const Node& provider = run.program.nodes[doomed.provider_node(run.program)];
  if (!subject.connect(provider, doomed.provider_key(run.program))) return;
  std::optional<plan::Change> change = subject.blank_change();
  change->action = plan::Action::destroy;
  if (doomed.address.resource.mode == address::Mode::data) {
    draft.add(std::move(*change));
    return;
  }
  const ValueResult known = refreshed ? state::decode_object(*doomed.object, subject.block().type)
                                      : ValueResult(ValueError{});
  const std::optional<Prior> prior =
      known ? Prior{doomed.object, *known} : convert_doomed(moves, subject, doomed);
  if (!prior) return;
  if (!known) draft.set_prior(subject, prior->object);
  change = plan_removal(subject, *prior);
  if (!change) return;
  check_destroy_allowed(subject, *change);
  draft.add(std::move(*change));
}

/// Outputs stay as they are unless everything is destroyed.
void plan_output_removal(const Pass& pass, Run& run) {
  if (pass.selection.is_partial()) return;
  const Site& root = pass.program.root();
  for (const Declaration& declaration : root.facts->declarations) {
    if (!declaration.output) continue;
    // Its preconditions are listed, and never decided.
    const Node& node = pass.program.nodes[root.node_of(declaration)];
    run.checks.open(node);
    run.checks.expect(node, {}, {});
  }
  for (const auto& [name, output] : pass.stored.outputs) {
    pass.plan.outputs.push_back({name, plan::Action::destroy, output.value, {}, output.sensitive});
  }
}

}  // namespace

void plan_destruction(const Pass& pass, bool refreshed, Diagnostics& diagnostics) {
  const Program& program = pass.program;
  const std::vector<StoredObject> doomed = doomed_objects(pass);
  const std::size_t node_count = program.nodes.size();
  TaskGraph graph = program.graph;
  for (const StoredObject& object : doomed) graph.order(object.provider_node(program), graph.add());
  std::vector<bool> needed(node_count);
  needed.resize(graph.size(), true);
  graph.include_awaited(needed);

  Run run(pass.context, program, pass.providers,
          {.variables = pass.options.variables,
           .plan_timestamp = pass.plan.timestamp,
           .conditions_only_warn = true,
           .unknown_repetition = Unknowns::tolerated,
           .constants = &pass.constants});
  Draft draft(pass.plan);
  run.perform(
      graph,
      [&](TaskId id) {
        if (id >= node_count) return operation_lane(doomed[id - node_count].node);
        return needed[id] ? lane_of(program.nodes[id]) : Lane::none;
      },
      [&](TaskId id, Diagnostics& problems) {
        if (id < node_count) return recall_node(run, program.nodes[id], pass.stored, problems);
        plan_doomed(pass.moves, run, draft, doomed[id - node_count], refreshed, problems);
        return Parts{};
      },
      diagnostics,
      {.name = [&](TaskId id) { return doomed[id - node_count].address.text(); },
       .provider = [&](TaskId id) { return doomed[id - node_count].provider_node(program); }});
  draft.finish();
  plan_output_removal(pass, run);
  pass.plan.checks = run.checks.results();
  pass.plan.relevant_attributes =
      relevant_attributes(run, std::vector<bool>(node_count), pass.plan);
}

}  // namespace loam::engine

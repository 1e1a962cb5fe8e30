#include "engine/analysis/dependencies.h"

#include <algorithm>
#include <iterator>
#include <unordered_set>

namespace loam::engine {
namespace {

/// Sorted. Shared, since most nodes only pass on the set of the one node that they wait for.
using NodeSet = std::shared_ptr<const std::vector<NodeId>>;

NodeSet union_of(std::vector<NodeSet> sets) {
  std::erase(sets, nullptr);
  std::sort(sets.begin(), sets.end());
  sets.erase(std::unique(sets.begin(), sets.end()), sets.end());
  if (sets.size() <= 1) return sets.empty() ? nullptr : sets.front();
  std::vector<NodeId> all;
  for (const NodeSet& set : sets) all.insert(all.end(), set->begin(), set->end());
  std::sort(all.begin(), all.end());
  all.erase(std::unique(all.begin(), all.end()), all.end());
  for (const NodeSet& set : sets) {
    if (set->size() == all.size()) return set;
  }
  return std::make_shared<const std::vector<NodeId>>(std::move(all));
}

state::Dependencies names_of(const Program& program, const std::vector<NodeId>& resources) {
  std::vector<std::string> names;
  names.reserve(resources.size());
  for (const NodeId id : resources) names.push_back(program.nodes[id].name());
  std::sort(names.begin(), names.end());
  return std::make_shared<const std::vector<std::string>>(std::move(names));
}

}  // namespace

void spread_create_before_destroy(Program& program, const std::vector<bool>& planned) {
  std::vector<bool> affected(program.nodes.size());
  for (const Node& node : program.nodes) {
    const config::Resource* resource = node.declaration->resource;
    affected[node.id] =
        planned[node.id] && resource && resource->create_before_destroy.value_or(false);
  }
  program.graph.include_awaited(affected);
  for (Node& node : program.nodes) node.create_before_destroy = affected[node.id];
}

void trace_dependencies(Program& program, bool through_imports) {
  std::vector<NodeSet> offered(program.nodes.size());  // What a node's dependents inherit.
  std::map<NodeSet, state::Dependencies> named;
  for (const NodeId id : program.graph.sorted()) {
    Node& node = program.nodes[id];
    if (node.kind() == NodeKind::import && !through_imports) continue;
    std::vector<NodeSet> inherited;
    inherited.reserve(node.waits.size());
    for (const Wait& wait : node.waits) inherited.push_back(offered[wait.node]);
    offered[id] = union_of(std::move(inherited));
    if (node.kind() != NodeKind::resource) continue;
    if (offered[id]) {
      state::Dependencies& names = named[offered[id]];
      if (!names) names = names_of(program, *offered[id]);
      node.dependencies = names;
    }
    offered[id] = union_of({offered[id], std::make_shared<const std::vector<NodeId>>(1, id)});
  }
  spread_create_before_destroy(program, std::vector<bool>(program.nodes.size(), true));
}

std::vector<NodeId> read_blockers(const Program& program, const Node& data_source) {
  std::vector<NodeId> direct;
  std::vector<NodeId> pending;  // These count with all that they wait for.
  const auto add = [&](const Site& site, const Link& link) {
    // As in OpenTofu, one instance in `depends_on` gives an order but defers nothing by itself.
    if (link.target && link.reference.key.is_none()) pending.push_back(depended_on(site, link));
  };
  for (const Link* link : data_source.declaration->needs.links) {
    if (link->target && link->target->resource) {
      direct.push_back(depended_on(*data_source.site, *link));
    }
  }
  for (const Link* link : data_source.declaration->depends_on) {
    if (link->target && !link->target->resource) add(*data_source.site, *link);
  }
  for (const Site* site = data_source.site; site->parent; site = site->parent) {
    for (const Link* link : site->call->depends_on) add(*site->parent, *link);
  }
  if (data_source.declaration->condition_count() != 0) pending.push_back(data_source.id);

  std::unordered_set<NodeId> reached;
  while (!pending.empty()) {
    const NodeId id = pending.back();
    pending.pop_back();
    if (!reached.insert(id).second) continue;
    const std::vector<NodeId>& awaited = program.graph.waits_of(id);
    pending.insert(pending.end(), awaited.begin(), awaited.end());
  }
  reached.insert(direct.begin(), direct.end());
  std::vector<NodeId> blockers;
  std::copy_if(reached.begin(), reached.end(), std::back_inserter(blockers), [&](NodeId id) {
    const Node& node = program.nodes[id];
    return node.kind() == NodeKind::call_done ||
           (node.kind() == NodeKind::resource && node.mode() == address::Mode::managed);
  });
  return blockers;
}

state::Dependencies unite(const state::Dependencies& a, const state::Dependencies& b) {
  if (!a || !b) return a ? a : b;
  if (a == b || std::includes(a->begin(), a->end(), b->begin(), b->end())) return a;
  std::vector<std::string> both;
  std::set_union(a->begin(), a->end(), b->begin(), b->end(), std::back_inserter(both));
  return std::make_shared<const std::vector<std::string>>(std::move(both));
}

}  // namespace loam::engine

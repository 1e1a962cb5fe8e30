#include "engine/instance/instances.h"

#include <algorithm>
#include <utility>

#include "base/limits.h"
#include "engine/instance/subject.h"

namespace loam::engine {
namespace {

bool fits(const address::InstanceKey& key, Expansion::Shape shape) {
  if (key.is_none()) return shape == Expansion::Shape::single;
  return shape == (key.index() ? Expansion::Shape::count : Expansion::Shape::for_each);
}

Expansion stored_expansion(const state::Resource* stored, const config::Repetition& repetition) {
  if (!stored) return {};
  Expansion expansion{shape_of(repetition)};
  for (const auto& [key, instance] : stored->instances) {
    if (!fits(key, expansion.shape)) continue;
    if (key.index() && std::cmp_greater_equal(*key.index(), limits::instances)) break;
    // A tuple has no gaps, so the indexes that are missing are there too, and unknown.
    while (key.index() && std::ssize(expansion.instances) < *key.index()) {
      expansion.instances.push_back({address::InstanceKey(std::ssize(expansion.instances))});
    }
    expansion.instances.push_back({key});
  }
  return expansion.instances.empty() ? Expansion{} : expansion;
}

void drop_absent(const Run& run, const Node& node, const Frame& frame, Expansion& expansion) {
  const auto is_missing = [&](const Iteration& iteration) {
    return run.options.is_absent(
        node, {frame.address, node.declaration->resource->address, iteration.key});
  };
  std::vector<Iteration>& instances = expansion.instances;
  if (expansion.shape == Expansion::Shape::for_each) std::erase_if(instances, is_missing);
  if (expansion.shape == Expansion::Shape::single && std::ranges::any_of(instances, is_missing)) {
    // A resource with `enabled` is null when it has no object. Any other is yet to be created.
    instances.clear();
    if (!node.declaration->resource->repetition.enabled) expansion = {};
  }
  if (expansion.shape != Expansion::Shape::count) return;
  while (!instances.empty() && is_missing(instances.back())) instances.pop_back();
}

}  // namespace

std::vector<Slot> expand_resource(Run& run, const Node& node, Diagnostics& diagnostics) {
  const Declaration& declaration = *node.declaration;
  std::vector<Slot> slots;
  run.checks.open(node);
  for (Frame& frame : run.frames(*node.site)) {
    const Trail trail(frame, declaration.name, diagnostics);
    ResourceValues& values = frame.resources[declaration.slot];
    Expansion expansion = expand_in(run, frame, declaration.resource->repetition, diagnostics);
    if (run.options.is_absent) drop_absent(run, node, frame, expansion);
    values.reset(std::move(expansion), declaration.schema.block->type);
    for (std::size_t position = 0; position < values.expansion().instances.size(); ++position) {
      slots.push_back({&node, &frame, position});
      run.checks.expect(node, frame.address, slots.back().iteration().key);
    }
  }
  return slots;
}

void recall_resource(Run& run, const Node& node, const state::State& state) {
  const Declaration& declaration = *node.declaration;
  const config::Resource& resource = *declaration.resource;
  for (Frame& frame : run.frames(*node.site)) {
    const auto found = state.resources.find({frame.address, resource.address});
    const state::Resource* stored = found == state.resources.end() ? nullptr : &found->second;
    Expansion expansion = stored_expansion(stored, resource.repetition);
    if (!stored) {
      // Known to have no instances, or else yet to be created.
      Diagnostics ignored;
      expansion =
          expand(resource.repetition, ModuleScope(run, frame), Unknowns::tolerated, ignored);
      if (!expansion.instances.empty()) expansion = {};
    }
    ResourceValues& values = frame.resources[declaration.slot];
    values.reset(std::move(expansion), declaration.schema.block->type);
    for (std::size_t position = 0; position < values.expansion().instances.size(); ++position) {
      const Slot slot{&node, &frame, position};
      slot.set(stored_value(state.find(slot.address()), *declaration.schema.block));
    }
  }
}

std::optional<Slot> find_slot(Run& run, const Node& node, const address::Instance& address) {
  Frame* frame = run.root().descendant(address.module);
  if (!frame) return std::nullopt;
  const auto position = frame->resources[node.declaration->slot].expansion().find(address.key);
  if (!position) return std::nullopt;
  return Slot{&node, frame, *position};
}

const plan::Change* find_change(const plan::Plan& plan, const address::Instance& address) {
  const auto found =
      std::partition_point(plan.changes.begin(), plan.changes.end(),
                           [&](const plan::Change& change) { return change.address < address; });
  const bool exists =
      found != plan.changes.end() && found->address == address && found->deposed.empty();
  return exists ? &*found : nullptr;
}

void recall_planned(Run& run, const Node& node, const plan::Plan& plan, Diagnostics& diagnostics) {
  for (const Slot& slot : expand_resource(run, node, diagnostics)) {
    const address::Instance address = slot.address();
    const plan::Change* change = find_change(plan, address);
    slot.set(change
                 ? change->after
                 : stored_value(plan.prior_state.find(address), *node.declaration->schema.block));
  }
}

}  // namespace loam::engine

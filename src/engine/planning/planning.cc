#include "engine/planning/planning.h"

#include "value/compare.h"

namespace loam::engine {

std::optional<address::Instance> Planning::moved_from(const address::Instance& address) const {
  const auto found = moves.origins().find(address);
  return found == moves.origins().end() ? std::nullopt : std::optional(found->second);
}

void Planning::add(const Subject& subject, plan::Change change) {
  change.moved_from = moved_from(change.address);
  if (subject.node && change.deposed.empty() && change.action != plan::Action::no_op) {
    changing[subject.node->id] = true;
    if (Frame* frame = run.root().descendant(change.address.module)) {
      ResourceValues& values = frame->resources[subject.node->declaration->slot];
      values.has_change = true;
      if (change.action == plan::Action::update || plan::is_replace(change.action)) {
        values.has_update = true;
      }
    }
  }
  if (options.apply_follows && change.action != plan::Action::no_op) {
    run.context.providers.keep_spare(change.provider.provider);
  }
  draft.add(std::move(change));
}

NodeId StoredObject::provider_node(const Program& program) const {
  return node ? node->provider.node : program.stored_providers.at(resource->provider);
}

address::InstanceKey StoredObject::provider_key(const Program& program) const {
  if (!node || node->provider.key) return instance->provider_key;
  const bool is_same = program.nodes[node->provider.node].provider_config == resource->provider;
  return is_same ? instance->provider_key : address::InstanceKey();
}

std::vector<StoredObject> list_objects(const Program& program, const state::State& state) {
  std::vector<StoredObject> objects;
  for (const auto& [address, resource] : state.resources) {
    const Node* node = program.find_resource(address.config());
    for (const auto& [key, instance] : resource.instances) {
      const address::Instance place{address.module, address.resource, key};
      if (instance.current) {
        objects.push_back({place, {}, &resource, &instance, instance.current, node});
      }
      for (const auto& [deposed, object] : instance.deposed) {
        objects.push_back({place, deposed, &resource, &instance, object, node});
      }
    }
  }
  return objects;
}

std::optional<Prior> load_previous(Planning& planning, Subject& subject,
                                   const state::Object& stored) {
  const std::optional<address::Instance> origin = planning.moved_from(subject.address);
  const bool changes_type = origin && origin->resource.type != subject.type();
  std::optional<Prior> previous =
      changes_type
          ? change_type(subject, stored,
                        planning.stored.resources.at(subject.address.whole()).provider.provider,
                        origin->resource.type)
          : upgrade(subject, stored);
  if (previous) planning.draft.set_previous(subject, previous->object);
  return previous;
}

std::optional<Prior> load_prior(Planning& planning, Subject& subject, const Prior& previous,
                                bool reads) {
  const std::optional<address::Instance> origin = planning.moved_from(subject.address);
  std::optional<Prior> prior = reads ? refresh(subject, previous) : previous;
  if (!prior) return std::nullopt;
  const bool drifted =
      prior->object != previous.object && !known_equal(prior->value, previous.value);
  const bool renamed = origin && origin->resource.type == subject.type();
  if (subject.deposed.empty() && (drifted || renamed)) {
    plan::Change drift = subject.blank_change();
    drift.moved_from = origin;
    if (drifted) drift.action = prior->object ? plan::Action::update : plan::Action::destroy;
    drift.before = previous.value;
    drift.after = prior->value;
    planning.draft.add_drift(std::move(drift));
  }
  return prior;
}

}  // namespace loam::engine

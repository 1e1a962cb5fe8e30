#include "plan/plan.h"

#include <algorithm>

namespace loam::plan {
namespace {

bool same_dependencies(const state::Dependencies& a, const state::Dependencies& b) {
  if (a && b) return a == b || *a == *b;
  return (!a || a->empty()) && (!b || b->empty());
}

bool same_object(const state::ObjectPtr& a, const state::ObjectPtr& b) {
  if (a == b) return true;
  return a && b && a->tainted == b->tainted && a->schema_version == b->schema_version &&
         a->attributes == b->attributes && a->flat_attributes == b->flat_attributes &&
         std::ranges::is_permutation(a->sensitive_paths, b->sensitive_paths) &&
         a->private_data == b->private_data &&
         a->create_before_destroy == b->create_before_destroy &&
         same_dependencies(a->dependencies, b->dependencies);
}

template <typename Map, typename Same>
bool same_entries(const Map& a, const Map& b, Same same) {
  return std::ranges::equal(a, b, [&](const auto& x, const auto& y) {
    return x.first == y.first && same(x.second, y.second);
  });
}

bool same_instance(const state::Instance& a, const state::Instance& b) {
  return a.provider_key == b.provider_key && same_object(a.current, b.current) &&
         same_entries(a.deposed, b.deposed, same_object);
}

/// Whether every managed resource of `part` is in `whole` just the same.
bool holds_managed(const state::State& whole, const state::State& part) {
  return std::ranges::all_of(part.resources, [&](const auto& entry) {
    const auto& [address, resource] = entry;
    if (address.resource.mode != address::Mode::managed) return true;
    const auto other = whole.resources.find(address);
    return other != whole.resources.end() && other->second.provider == resource.provider &&
           same_entries(other->second.instances, resource.instances, same_instance);
  });
}

}  // namespace

bool Change::has_effect() const {
  return (action != Action::no_op && action != Action::open) || moved_from || import_id;
}

bool Plan::has_changes() const {
  return std::ranges::any_of(changes, &Change::has_effect) ||
         std::ranges::any_of(
             outputs, [](const OutputChange& output) { return output.action != Action::no_op; });
}

bool Plan::can_apply() const {
  if (errored) return false;
  if (has_changes()) return true;
  return mode == Mode::refresh_only && !(holds_managed(previous_state, prior_state) &&
                                         holds_managed(prior_state, previous_state));
}

}  // namespace loam::plan

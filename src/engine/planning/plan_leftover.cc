#include "engine/instance/difference.h"
#include "engine/planning/planning.h"
#include "engine/planning/removals.h"

namespace loam::engine {
namespace {

plan::Reason why_unwanted(Planning& planning, const StoredObject& leftover) {
  using plan::Reason;
  if (!leftover.node) {
    return planning.moved_from(leftover.address) ? Reason::delete_because_no_move_target
                                                 : Reason::delete_because_no_resource_config;
  }
  if (!planning.run.root().descendant(leftover.address.module)) {
    return Reason::delete_because_no_module;
  }
  const config::Repetition& repetition = leftover.node->declaration->resource->repetition;
  const address::InstanceKey& key = leftover.address.key;
  if (key.index() && repetition.count) return Reason::delete_because_count_index;
  if (key.name() && repetition.for_each) return Reason::delete_because_each_key;
  if (key.is_none() && repetition.enabled) return Reason::delete_because_enabled_false;
  return Reason::delete_because_wrong_repetition;
}

}  // namespace

void plan_leftover(Planning& planning, const StoredObject& leftover, Diagnostics& diagnostics) {
  if (leftover.address.resource.mode != address::Mode::managed) {
    planning.draft.remove_prior(leftover.address);
    return;
  }
  const Program& program = planning.run.program;
  Subject subject(planning.run, leftover.node, leftover.address, diagnostics);
  subject.deposed = leftover.deposed;
  if (!subject.connect(program.nodes[leftover.provider_node(program)],
                       leftover.provider_key(program))) {
    return;
  }
  std::optional<Prior> prior = load_previous(planning, subject, *leftover.object);
  if (prior) prior = load_prior(planning, subject, *prior, planning.options.refresh);
  if (!prior) return;
  planning.draft.set_prior(subject, prior->object);
  if (!planning.plans_changes() && leftover.node && leftover.deposed.empty()) {
    const std::optional<Slot> slot = find_slot(planning.run, *leftover.node, leftover.address);
    if (slot) slot->set(prior->value);
  }
  if (!planning.plans_changes() || !prior->object) return;

  const Removal removal =
      leftover.node ? Removal{} : find_removal(program, leftover.address.config());
  std::optional<plan::Change> change = subject.blank_change();
  if (removal.block && !removal.block->destroy) {
    change->action = plan::Action::forget;
    change->before = prior->value;
  } else {
    change = plan_removal(subject, *prior);
    if (!change) return;
  }
  if (leftover.deposed.empty()) change->reason = why_unwanted(planning, leftover);
  if (planning.options.mode != plan::Mode::destroy) check_destroy_allowed(subject, *change);
  planning.add(subject, std::move(*change));
}

}  // namespace loam::engine

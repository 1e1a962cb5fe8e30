#include <algorithm>

#include "engine/instance/arguments.h"
#include "engine/instance/reading.h"
#include "engine/planning/planning.h"
#include "schema/change_rules.h"

namespace loam::engine {
namespace {

/// Within one module, only changes of the same module instance count.
bool is_blocked(const Planning& planning, const Slot& slot, const std::vector<NodeId>& blockers) {
  return std::any_of(blockers.begin(), blockers.end(), [&](NodeId id) -> bool {
    const Node& blocker = planning.run.program.nodes[id];
    if (blocker.site != slot.node->site || blocker.declaration->call) return planning.changing[id];
    return slot.frame->resources[blocker.declaration->slot].has_change;
  });
}

void plan_later_read(Planning& planning, const Subject& subject, const Value& config,
                     const Value& expected, plan::Reason reason) {
  if (!planning.plans_changes()) return;
  plan::Change change = subject.blank_change();
  change.action = plan::Action::read;
  change.reason = reason;
  change.after = expected;
  change.configured_secrets = marked_paths(config, Marks::sensitive);
  planning.add(subject, std::move(change));
}

void plan_data_source(Planning& planning, Subject& subject, const Slot& slot, bool blocked) {
  const ModuleScope scope = slot.scope(planning.run);
  if (!check_preconditions(subject, scope)) return;
  const Value config = evaluate_arguments(*slot.node->declaration, scope, subject.diagnostics);
  if (subject.failed()) return;

  const auto deferred = [&] {
    return marked_like(subject.block(), schema::defer_read(subject.block(), config.deep_unmarked()),
                       config);
  };
  if (blocked || !config.is_wholly_known()) {
    if (!planning.plans_changes()) {
      slot.set(stored_value(planning.stored.find(subject.address), subject.block()));
      return;
    }
    const Value expected = deferred();
    plan_later_read(planning, subject, config, expected,
                    config.is_wholly_known() ? plan::Reason::read_because_dependency_pending
                                             : plan::Reason::read_because_config_unknown);
    planning.draft.set_prior(subject, nullptr);
    slot.set(expected);
  } else if (subject.config().check.empty()) {
    const std::optional<Value> result = read_data_source(subject, config);
    if (!result) return;
    planning.draft.set_prior(subject, data_object(subject, *result, config));
    slot.set(*result);
  } else {
    const std::optional<Value> result = read_for_check(subject, *slot.frame, config);
    const Value expected = result ? *result : deferred();
    // A failed read leaves the arguments, with nothing in place of the results.
    planning.draft.set_prior(subject, data_object(subject, expected, config));
    slot.set(expected);
    plan_later_read(planning, subject, config, expected, plan::Reason::read_because_check_nested);
  }
  check_postconditions(subject, scope, slot.values().instance(slot.position));
}

}  // namespace

void plan_read(Planning& planning, const Slot& slot, const std::vector<NodeId>& blockers,
               Diagnostics& diagnostics) {
  const Trail trail(*slot.frame, slot.node->declaration->name, diagnostics);
  Subject subject(planning.run, slot.node, slot.address(), diagnostics);
  if (!subject.connect(*slot.frame, slot.iteration())) return;
  const bool blocked = is_blocked(planning, slot, blockers);
  if (slot.node->mode() == address::Mode::data) {
    plan_data_source(planning, subject, slot, blocked);
    return;
  }
  slot.set(open_ephemeral(subject, slot.scope(planning.run), blocked));
  if (subject.failed() || !planning.plans_changes()) return;
  plan::Change change = subject.blank_change();
  change.action = plan::Action::open;
  planning.draft.add(std::move(change));
}

}  // namespace loam::engine

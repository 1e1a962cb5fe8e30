#include <fmt/core.h>

#include <algorithm>

#include "engine/analysis/dependencies.h"
#include "engine/analysis/linker.h"
#include "engine/instance/arguments.h"
#include "engine/instance/difference.h"
#include "engine/instance/hints.h"
#include "engine/planning/computed_keys.h"
#include "engine/planning/generate_config.h"
#include "engine/planning/planning.h"
#include "value/compare.h"

namespace loam::engine {
namespace {

/// Whether what one entry of `replace_triggered_by` names is about to change.
bool fires(Planning& planning, Subject& subject, const Slot& slot, const hcl::Expression& trigger) {
  const hcl::Traversal traversal = *with_computed_keys(trigger, [&](const hcl::Expression& key) {
    return hcl::evaluate(key, slot.scope(planning.run), subject.diagnostics);
  });
  const auto link = link_reference(*slot.frame->site.facts, traversal, {}, subject.diagnostics);
  if (!link) return false;
  const address::Reference& reference = link->reference;
  const Declaration& source = *link->target;
  if (&source == subject.node->declaration) {
    subject.diagnostics
        .error("trigger-names-itself"_code, "Invalid replace_triggered_by expression")
        .at(hcl::range_of(trigger))
        .because(fmt::format("The plan for {} cannot depend on itself.", source.name))
        .fix("Make the value the input of a terraform_data, and name that.");
    return false;
  }
  const ResourceValues& values = slot.frame->resources[source.slot];
  if (traversal.steps.size() == reference.steps) return values.has_update;

  const auto position = values.expansion().find_loosely(reference.key);
  if (!position) {
    // One that this plan destroys is still there to be named.
    if (planning.stored.find({slot.frame->address, reference.resource, reference.key})) {
      return false;
    }
    subject.diagnostics.error("trigger-missing"_code, "Invalid replace_triggered_by expression")
        .at(hcl::range_of(trigger))
        .because(fmt::format("{}{} does not exist.", source.name, reference.key.text()))
        .fix("Name an instance that its count or for_each gives, or the whole resource.");
    return false;
  }
  const std::optional<plan::Change> change = planning.draft.find(
      {slot.frame->address, reference.resource, values.expansion().instances[*position].key});
  if (!change || (change->action != plan::Action::update && !plan::is_replace(change->action))) {
    return false;
  }
  const auto rest =
      std::span(traversal.steps).subspan(reference.steps + (reference.key.is_none() ? 0 : 1));
  Diagnostics absent;  // A part that is there on one side only has changed.
  const Value before = hcl::traverse(change->before, rest, absent);
  const Value after = hcl::traverse(change->after, rest, absent);
  return rest.empty() || (absent.error_count() != 2 && !known_equal(before, after));
}

plan::Reason forced_replacement(Planning& planning, Subject& subject, const Slot& slot) {
  for (const hcl::Expression* trigger : subject.config().replace_triggered_by) {
    if (fires(planning, subject, slot, *trigger)) return plan::Reason::replace_by_triggers;
  }
  const std::vector<address::Instance>& requested = planning.options.replace;
  const bool is_requested =
      std::find(requested.begin(), requested.end(), subject.address) != requested.end() ||
      std::ranges::any_of(planning.options.replace_patterns, [&](const address::Pattern& pattern) {
        return pattern.contains(subject.address);
      });
  return is_requested ? plan::Reason::replace_by_request : plan::Reason::none;
}

/// For a subject that has an object: whether that comes from an import, and not from the state.
bool is_imported(const Planning& planning, const Subject& subject) {
  const state::Instance* stored = planning.stored.find(subject.address);
  return !stored || !stored->current;
}

/// Keeps a refreshed object, with what the configuration now says of its order.
void keep_prior(Planning& planning, const Subject& subject, const Prior& prior, bool unchanged) {
  state::ObjectPtr object = prior.object;
  if (object) {
    const Node& node = *subject.node;
    // Until a change is applied, the object may still rely on what it no longer refers to.
    state::Dependencies dependencies =
        unchanged ? node.dependencies : unite(node.dependencies, object->dependencies);
    // An imported one relies on nothing until its change is applied.
    if (!unchanged && is_imported(planning, subject)) dependencies = nullptr;
    if (!state::same_dependencies(dependencies, object->dependencies) ||
        node.create_before_destroy != object->create_before_destroy) {
      auto changed = std::make_shared<state::Object>(*object);
      changed->dependencies = dependencies;
      changed->create_before_destroy = node.create_before_destroy;
      object = std::move(changed);
    }
  }
  planning.draft.set_prior(subject, std::move(object));
}

std::optional<plan::Change> plan_configured(Planning& planning, Subject& subject, const Slot& slot,
                                            Prior& prior) {
  const Declaration& declaration = *subject.node->declaration;
  if (declaration.generated) {
    const Value config = generated_arguments(subject.block(), prior.value);
    std::optional<plan::Change> change = plan_change(subject, prior, {config});
    // A draft that the provider rejects is still worth writing out, to be mended by hand.
    if (!change) change = subject.blank_change();
    change->generated_config = generated_block(subject.config(), subject.block(), prior.value);
    return change;
  }
  const plan::Reason forced = forced_replacement(planning, subject, slot);
  const Value config =
      evaluate_arguments(declaration, slot.scope(planning.run), subject.diagnostics);
  if (subject.failed()) return std::nullopt;
  if (prior.object && has(config.deep_marks(), Marks::sensitive) &&
      is_imported(planning, subject)) {
    // It has no marks of its own yet, and gaining the configuration's is not an update.
    prior.value = marked_like(subject.block(), prior.value, config);
    prior.object = with_value(*prior.object, subject.schema, prior.value);
  }
  forget_configured_server_values(subject, config, prior);
  std::optional<plan::Change> change = plan_change(subject, prior, {config, forced});
  // OpenTofu gives this reason for a new or tainted object too.
  if (change && forced == plan::Reason::replace_by_triggers) change->reason = forced;
  if (change && prior.object) warn_of_repeated_update(subject, *prior.object, *change);
  return change;
}

/// For `-minimal-refresh`: the plan of an object that stays as it is stored, and else nothing. The
/// errors of this trial may be for lack of a refresh, and come again after one if they are not.
std::optional<plan::Change> plan_unread(Planning& planning, Subject& subject, const Slot& slot,
                                        Prior& stored) {
  if (!planning.options.minimal_refresh || planning.options.mode != plan::Mode::normal)
    return std::nullopt;
  Diagnostics problems;
  Subject trial(planning.run, slot.node, subject.address, problems);
  if (!trial.connect(*subject.provider_node, subject.provider_key)) return std::nullopt;
  std::optional<plan::Change> change = plan_configured(planning, trial, slot, stored);
  if (!change || trial.failed() || change->action != plan::Action::no_op) return std::nullopt;
  subject.diagnostics.append(problems);
  ++planning.unread_objects;
  return change;
}

}  // namespace

void plan_managed(Planning& planning, const Slot& slot, Diagnostics& diagnostics) {
  Run& run = planning.run;
  const Trail trail(*slot.frame, slot.node->declaration->name, diagnostics);
  Subject subject(run, slot.node, slot.address(), diagnostics);
  if (!subject.connect(*slot.frame, slot.iteration())) return;

  const state::Instance* stored = planning.stored.find(subject.address);
  std::optional<Prior> prior = Prior{nullptr, Value::null(subject.block().type)};
  std::optional<std::string> import_id;
  std::optional<plan::Change> change;
  if (stored && stored->current) {
    prior = load_previous(planning, subject, *stored->current);
    if (!prior) return;
    change = plan_unread(planning, subject, slot, *prior);
    prior = load_prior(planning, subject, *prior, planning.options.refresh && !change);
  } else if (import_id = planning.imports.id_for(subject.address); import_id) {
    subject.report(event::Kind::plan_import_start, plan::Action::no_op, {}, *import_id);
    prior = adopt(subject, *import_id);
  }
  if (!prior) return;

  if (!check_preconditions(subject, slot.scope(run))) {
    change.reset();
  } else if (!change && planning.plans_changes()) {
    change = plan_configured(planning, subject, slot, *prior);
  }
  if (stored || import_id) {
    keep_prior(planning, subject, *prior, change && change->action == plan::Action::no_op);
  }
  if (change) {
    slot.set(change->after);
    change->import_id = std::move(import_id);
    if (planning.options.mode != plan::Mode::destroy) check_destroy_allowed(subject, *change);
    planning.add(subject, std::move(*change));
  } else if (!planning.plans_changes()) {
    slot.set(prior->value);  // Null if the object is gone, which leaves the instance out.
  }
  if (subject.failed()) return;
  check_postconditions(subject, slot.scope(run), slot.values().instance(slot.position));
}

}  // namespace loam::engine

#include "engine/instance/difference.h"

#include <fmt/core.h>

#include <algorithm>

#include "engine/instance/breach.h"
#include "engine/run/masking.h"
#include "schema/change_rules.h"
#include "schema/secrets.h"
#include "schema/server_values.h"
#include "value/compare.h"

namespace loam::engine {
namespace {

using plan::Action;

std::vector<Path> ignored_paths(const config::Resource& resource) {
  std::vector<Path> paths;
  for (const hcl::Traversal* traversal : resource.ignore_changes) {
    Path& path = paths.emplace_back();
    for (const hcl::Step& step : traversal->steps) path.push_back(step.step);
  }
  return paths;
}

Value without_ignored(const Subject& subject, const Value& prior, const Value& config) {
  const config::Resource& resource = subject.config();
  if (prior.is_null()) return config;
  if (resource.ignore_all_changes) return schema::without_read_only(subject.block(), prior);
  if (resource.ignore_changes.empty()) return config;
  return schema::ignore_changes(prior, config, ignored_paths(resource));
}

/// Asks the provider for a plan, and holds it to the rules. Only `marked` has marks.
std::optional<provider::ObjectReply> ask_for_plan(Subject& subject, const Value& prior,
                                                  const Value& config,
                                                  std::string_view private_data, Stages marked) {
  const schema::Block& block = subject.block();
  provider::ObjectReply reply =
      subject.provider->plan({subject.type(), prior, config, schema::propose(block, prior, config),
                              private_data, subject.meta});
  if (!subject.accept(
          without_secrets(std::move(reply.problems), {marked.prior, marked.configured})))
    return std::nullopt;
  if (!reply.value.is_present()) {
    subject.blame_provider("invalid-plan"_code, "Provider produced invalid plan",
                           "planned no object at all.", "return the proposed object, or an error.");
    return std::nullopt;
  }
  if (!reply.legacy_type_system || subject.run.context.audits_providers) {
    marked.planned = reply.value;
    report_breach(subject, Breach::plan,
                  schema::plan_faults(block, prior, config, reply.value, false), marked,
                  reply.legacy_type_system);
  }
  if (reply.legacy_type_system && !prior.is_null()) {
    // The old SDK may have rewritten what was to be ignored.
    const config::Resource& resource = subject.config();
    reply.value = resource.ignore_all_changes
                      ? prior
                      : schema::ignore_changes(prior, reply.value, ignored_paths(resource));
  }
  if (subject.failed()) return std::nullopt;
  if (block.has_write_only) reply.value = schema::without_write_only(block, reply.value);
  return reply;
}

/// Providers also name attributes that would force a replacement if they had changed.
std::vector<Path> changed_paths(Subject& subject, std::vector<Path> paths, const Value& prior,
                                const Value& planned, const Value& config) {
  const std::vector<Path> write_only = schema::write_only_paths(subject.block(), config);
  std::vector<Path> changed;
  for (Path& path : paths) {
    const std::optional<Value> before = value_at(prior, path);
    const std::optional<Value> after = value_at(planned, path);
    if (!before && !after) {
      subject.blame_provider("invalid-plan"_code, "Provider produced invalid plan",
                             fmt::format("asks for a replacement because of {}, which is no part "
                                         "of the object.",
                                         path_text(path)),
                             "name only attributes of the schema as requiring replacement.");
    }
    const bool differs = !known_equal(before.value_or(Value()), after.value_or(Value())) ||
                         std::find(write_only.begin(), write_only.end(), path) != write_only.end();
    if (differs && std::find(changed.begin(), changed.end(), path) == changed.end()) {
      changed.push_back(std::move(path));
    }
  }
  return changed;
}

/// An ignored attribute keeps its old value, and so its old secrecy.
Value marked_plan(const Subject& subject, const Value& planned, const Value& config,
                  const Value& prior) {
  if (!prior.is_null() && subject.config().ignore_all_changes) {
    return marked_like(subject.block(), planned, prior);
  }
  Value marked = marked_like(subject.block(), planned, config);
  if (prior.is_null() || !has(prior.deep_marks(), Marks::sensitive)) return marked;
  const std::vector<Path> ignored = ignored_paths(subject.config());
  std::vector<Path> kept = marked_paths(prior, Marks::sensitive);
  std::erase_if(kept, [&](const Path& path) {
    return std::none_of(ignored.begin(), ignored.end(), [&](const Path& start) {
      return start.size() <= path.size() && std::equal(start.begin(), start.end(), path.begin(),
                                                       [](const PathStep& a, const PathStep& b) {
                                                         return known_equal(a.key, b.key);
                                                       });
    });
  });
  return mark_paths(marked, kept, Marks::sensitive);
}

}  // namespace

std::optional<plan::Change> plan_change(Subject& subject, const Prior& prior,
                                        const Wanted& wanted) {
  const Value config = wanted.config.deep_unmarked();
  if (!subject.accept(without_secrets(
          subject.provider->validate(address::Mode::managed, subject.type(), config),
          {wanted.config}))) {
    return std::nullopt;
  }
  const Stages marked{prior.value, wanted.config};
  const bool tainted = prior.object && prior.object->tainted;
  const bool kept = prior.object && !tainted;
  const Value nothing = Value::null(subject.block().type);
  // The provider sees the object as it promised it, and so has nothing to undo.
  const std::vector<Path> supplied = kept ? prior.object->hints.server_values : std::vector<Path>();
  const Value actual = kept ? prior.value.deep_unmarked() : nothing;
  const Value before = schema::without_server_values(actual, supplied);
  auto planned = ask_for_plan(subject, before, without_ignored(subject, before, config),
                              kept ? prior.object->private_data : std::string_view(), marked);
  if (!planned) return std::nullopt;

  plan::Change change = subject.blank_change();
  change.create_before_destroy = subject.node->create_before_destroy;
  if (prior.object) change.before = prior.value;
  if (kept && !planned->requires_replace.empty()) {
    change.replace_paths = changed_paths(subject, std::move(planned->requires_replace), before,
                                         planned->value, config);
    if (!change.replace_paths.empty()) change.reason = plan::Reason::replace_because_cannot_update;
  }
  if (kept && wanted.forced != plan::Reason::none) change.reason = wanted.forced;
  if (kept && change.reason != plan::Reason::none) {
    // The new object starts from nothing, so no change to it is ignored.
    planned = ask_for_plan(subject, nothing, config, planned->private_data, marked);
  }
  if (subject.failed()) return std::nullopt;
  if (tainted) change.reason = plan::Reason::replace_because_tainted;

  const bool replaced = change.reason != plan::Reason::none;
  const Value after =
      replaced ? planned->value : schema::with_server_values(planned->value, actual, supplied);
  change.after = marked_plan(subject, after, wanted.config, replaced ? nothing : change.before);
  change.private_data = std::move(planned->private_data);
  if (kept && replaced) change.configured_secrets = marked_paths(wanted.config, Marks::sensitive);
  if (replaced) {
    change.action =
        change.create_before_destroy ? Action::create_then_delete : Action::delete_then_create;
  } else if (!kept) {
    change.action = Action::create;
  } else if (!known_equal(before, planned->value) ||
             marked_paths(change.before, Marks::sensitive) !=
                 marked_paths(change.after, Marks::sensitive)) {
    change.action = Action::update;
  } else {
    change.after = change.before;  // One copy serves both.
  }
  return change;
}

std::optional<plan::Change> plan_removal(Subject& subject, const Prior& prior) {
  plan::Change change = subject.blank_change();
  change.action = Action::destroy;
  change.before = prior.value;
  change.private_data = prior.object->private_data;
  change.create_before_destroy = prior.object->create_before_destroy;
  const address::Provider& source = change.provider.provider;
  if (!subject.run.program.schemas.at(source)->plans_destroy()) return change;

  provider::ObjectReply reply =
      subject.provider->plan({subject.type(), prior.value.deep_unmarked(), change.after,
                              change.after, change.private_data, subject.meta});
  if (!subject.accept(without_secrets(std::move(reply.problems), {prior.value})))
    return std::nullopt;
  if (!reply.value.is_null()) {
    subject.blame_provider("invalid-plan"_code, "Provider produced invalid plan",
                           "planned to keep an object that is to be destroyed.",
                           "plan null when the proposed object is null.");
    return std::nullopt;
  }
  change.private_data = std::move(reply.private_data);
  return change;
}

bool check_destroy_allowed(Subject& subject, const plan::Change& change) {
  const bool destroys = change.action == Action::destroy || plan::is_replace(change.action);
  if (!destroys || !subject.node || !subject.config().prevent_destroy || !change.deposed.empty()) {
    return true;
  }
  subject.diagnostics.error("destroy-prevented"_code, "Instance cannot be destroyed")
      .at(subject.config().range)
      .because(fmt::format("The plan would {} {}, which has prevent_destroy set.",
                           change.action == Action::destroy ? "destroy" : "replace",
                           subject.address.text()))
      .fix("Undo the change, leave the object out with -exclude, or remove prevent_destroy.");
  return false;
}

}  // namespace loam::engine

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "base/strings.h"
#include "project/concealment.h"
#include "project/provisional.h"
#include "render/changes.h"
#include "render/comparison.h"
#include "render/run/words.h"
#include "stack/run/planner.h"
#include "value/compare.h"

// Whether a plan with real outputs stays within the one that was approved.
namespace loam::stack {
namespace {

/// Providers of the old SDK switch between null and empty as their configuration becomes known.
bool is_blank(const Value& value) {
  return value.is_null() ||
         (value.is_known() &&
          (value.is(TypeKind::string) ? value.as_string().empty()
                                      : value.type().is_collection() && value.size() == 0));
}

bool could_be(const Value& approved, const Value& actual) {
  if (!approved.is_known() || approved.deep_unmarked() == actual.deep_unmarked() ||
      (is_blank(approved) && is_blank(actual)))
    return true;
  if (!approved.is_present() || !actual.is_present()) return false;
  if (approved.type().is_primitive()) return known_equal(approved, actual);
  if (approved.is(TypeKind::set)) {
    return std::ranges::all_of(actual.elements(),
                               [&](const Value& element) {
                                 return std::ranges::any_of(
                                     approved.elements(),
                                     [&](const Value& shown) { return could_be(shown, element); });
                               }) &&
           (actual.size() == approved.size() ||
            (actual.size() < approved.size() && !approved.is_wholly_known()));
  }
  if (approved.size() != actual.size()) return false;
  for (std::size_t i = 0; i < approved.size(); ++i) {
    if (approved.type().is_keyed() && approved.key(i) != actual.key(i)) return false;
    if (!could_be(approved.elements()[i], actual.elements()[i])) return false;
  }
  return true;
}

/// With stand-ins, any attribute that was shown as changing may take another value.
bool is_within_change(const plan::Change& approved, const plan::Change& actual,
                      bool has_stand_ins) {
  const bool has_shrunk =
      plan::is_replace(approved.action) && actual.action == plan::Action::update;
  if (approved.action != actual.action && !has_shrunk && actual.action != plan::Action::no_op)
    return false;
  if (approved.import_id != actual.import_id || approved.moved_from != actual.moved_from)
    return false;
  // Under one address, another object may stand by now.
  if (!could_be(approved.before.get("id"), actual.before.get("id"))) return false;
  return std::ranges::all_of(members_of(actual.after), [&](const auto& entry) {
    const Value shown = approved.after.get(entry.first);
    const bool was_estimate =
        has_stand_ins && (approved.before.is_null() || shown != approved.before.get(entry.first));
    const bool stays = actual.before.is_present() && entry.second == actual.before.get(entry.first);
    return was_estimate || stays || could_be(shown, entry.second);
  });
}

}  // namespace

void repeat_options(const plan::Plan& approved, engine::PlanOptions& options) {
  options.mode = approved.mode;
  options.targets = approved.targets;
  options.excludes = approved.excludes;
  options.replace.clear();
  for (const plan::Change& change : approved.changes) {
    if (change.reason == plan::Reason::replace_by_request)
      options.replace.push_back(change.address);
  }
}

bool check_within_approval(const plan::Plan& approved, const plan::Plan& plan,
                           Diagnostics& diagnostics) {
  std::map<std::string, const plan::Change*> shown;
  for (const plan::Change& change : approved.changes)
    shown[render::object_name(change.address, change.deposed)] = &change;
  std::set<std::string> beyond;
  for (const plan::Change* change : render::shown_changes(plan)) {
    if (change->address.resource.mode != address::Mode::managed) continue;
    std::string name = render::object_name(change->address, change->deposed);
    const auto twin = shown.find(name);
    if (twin == shown.end() ||
        !is_within_change(*twin->second, *change, project::has_stand_ins(approved)))
      beyond.insert(std::move(name));
  }
  if (beyond.empty()) return true;

  const plan::Plan before = project::concealed(approved).value_or(approved);
  const plan::Plan now = project::concealed(plan).value_or(plan);
  render::Comparison comparison =
      render::compare_plans(std::array{render::TitledPlan{.plan = &before}},
                            std::array{render::TitledPlan{.plan = &now}});
  std::erase_if(comparison.differences,
                [&](const render::Difference& each) { return !beyond.contains(each.subject); });
  const std::string text = render::comparison_text(comparison, "approved", "now", {});
  diagnostics.error("more-than-approved"_code, "The plan has grown since it was approved")
      .because(fmt::format("With the real outputs of its dependencies, this unit would do more "
                           "than was shown, so none of it was applied.\n\n  {}",
                           replace_all(trim(text), "\n", "\n  ")))
      .fix("Plan again, review the plan, and apply that.");
  return false;
}

}  // namespace loam::stack

#include "render/review/entries.h"

#include <algorithm>

#include "base/strings.h"
#include "render/changes.h"
#include "render/counts.h"
#include "render/heading.h"
#include "render/run/words.h"
#include "render/text.h"

namespace loam::render::review {
namespace {

std::string first_few(std::vector<std::string> names) {
  constexpr std::size_t most = 5;
  if (names.size() > most) {
    names.resize(most);
    names.emplace_back("…");
  }
  return join(names, ", ");
}

std::string changed_members(const Diff& diff) {
  std::vector<std::string> names;
  for (const Diff& member : diff.children) {
    if (member.edit != Edit::none && member.name) names.push_back(attribute_label(*member.name));
  }
  return first_few(std::move(names));
}

/// Only the first step of each path: a key below it may be part of a secret.
std::string forcing_members(const plan::Change& change) {
  std::vector<std::string> names;
  for (const Path& path : change.replace_paths) {
    if (!path.empty()) names.push_back(attribute_label(path.front().key.as_string()));
  }
  std::ranges::sort(names);
  names.erase(std::unique(names.begin(), names.end()), names.end());
  return first_few(std::move(names));
}

Note note_on(const plan::Change& change, const Diff& diff) {
  using enum plan::Reason;
  switch (change.reason) {
    case replace_because_tainted: return {"tainted"};
    case replace_by_request: return {"as requested"};
    case replace_by_triggers:
      if (change.action == plan::Action::create) break;
      return {"triggered"};
    case delete_because_no_resource_config:
    case delete_because_no_move_target: return {"not in the configuration"};
    case delete_because_no_module: return {"its module is gone"};
    case delete_because_wrong_repetition: return {"its kind of key has changed"};
    case delete_because_count_index: return {"beyond the count"};
    case delete_because_each_key: return {"its key is gone"};
    case delete_because_enabled_false: return {"not enabled"};
    default: break;
  }
  if (!change.replace_paths.empty()) return {"forced by", forcing_members(change)};
  if (change.moved_from) return {"moved from", printable_line(change.moved_from->text())};
  if (change.import_id) return {"imported from", quote(*change.import_id)};
  if (change.action == plan::Action::update) return {{}, changed_members(diff)};
  return {};
}

char margin_of(plan::Action action) {
  if (action == plan::Action::create) return '+';
  if (action == plan::Action::destroy) return '-';
  return action == plan::Action::update || plan::is_replace(action) ? '~' : ' ';
}

class Collector {
 public:
  Collector(std::vector<Entry>& entries, std::size_t plan, Depth depth)
      : entries_(entries), plan_(plan), depth_(depth) {}

  void add_plan(const plan::Plan& plan) {
    const std::size_t before = entries_.size();
    for (const plan::Change* change : shown_changes(plan)) {
      const bool needs_diff = depth_ == Depth::diffs || change->action == plan::Action::update;
      add_object(effect_of(*change), *change, needs_diff ? change_diff(plan, *change) : Diff{});
    }
    for (const auto& [output, diff] : shown_outputs(plan)) add_output(*output, diff);
    if (entries_.size() == before && plan.mode != plan::Mode::refresh_only) return;
    for (const auto& [change, diff] : shown_drift(plan)) add_object(Effect::drift, *change, diff);
  }

 private:
  void add_object(Effect effect, const plan::Change& change, const Diff& diff) {
    const bool vanished = effect == Effect::drift && change.action == plan::Action::destroy;
    Entry entry{effect,
                change.action,
                plan_,
                &change.address,
                printable_line(object_name(change.address, change.deposed)),
                vanished ? Note{"deleted"} : note_on(change, diff)};
    if (depth_ == Depth::diffs) {
      entry.diff = fmt::format("{}{} {} ", change_comment(change, effect == Effect::drift, false),
                               margin_of(change.action), block_header(change.address.resource));
      printer_for(entry).print(diff, manner_of(change));
      entry.diff += '\n';
    }
    add(std::move(entry));
  }

  void add_output(const plan::OutputChange& output, const Diff& diff) {
    const std::string label = attribute_label(output.name);
    Entry entry{Effect::output, output.action, plan_, nullptr, "output." + label};
    if (output.action == plan::Action::create) entry.note = {"added"};
    if (output.action == plan::Action::destroy) entry.note = {"removed"};
    if (depth_ == Depth::diffs) printer_for(entry).print_member(diff, label, 0, {});
    add(std::move(entry));
  }

  static DiffPrinter printer_for(Entry& entry) {
    return {entry.diff, {}, DiffPrinter::Symbols::in_margin};
  }

  void add(Entry entry) {
    std::erase(entry.diff, '\r');  // Of CRLF line ends; the printer has swapped any other.
    entries_.push_back(std::move(entry));
  }

  std::vector<Entry>& entries_;
  std::size_t plan_;
  Depth depth_;
};

}  // namespace

Effect effect_of(const plan::Change& change) {
  using enum plan::Action;
  switch (change.action) {
    case destroy: return Effect::destroy;
    case delete_then_create:
    case create_then_delete: return Effect::replace;
    case forget: return Effect::forget;
    case update: return Effect::update;
    case create: return Effect::create;
    case read: return Effect::read;
    default: return change.import_id ? Effect::import : Effect::move;
  }
}

std::string Note::text() const {
  return fmt::format("{}{}{}", words, words.empty() || subject.empty() ? "" : " ", subject);
}

std::vector<Entry> entries_of(std::span<const TitledPlan> plans, Depth depth) {
  std::vector<Entry> entries;
  for (std::size_t i = 0; i < plans.size(); ++i) {
    Collector(entries, i, depth).add_plan(*plans[i].plan);
  }
  std::ranges::stable_sort(entries, {}, &Entry::effect);
  return entries;
}

std::string verdict_of(std::span<const TitledPlan> plans, bool has_entries) {
  Counts counts;
  bool errored = false;
  for (const TitledPlan& each : plans) {
    counts.add(*each.plan);
    errored = errored || each.plan->errored;
  }
  if (has_entries) return (errored ? "Incomplete plan: " : "Plan: ") + counts.planned_text();
  return errored ? "Planning failed." : "No changes.";
}

std::vector<std::string_view> cautions_of(const plan::Plan& plan) {
  std::vector<std::string_view> cautions;
  if (plan.errored) cautions.emplace_back("Planning ended with an error, so it cannot be applied.");
  if (plan.mode == plan::Mode::destroy) cautions.emplace_back("This is a destroy plan.");
  if (plan.mode == plan::Mode::refresh_only) cautions.emplace_back("Only the state is updated.");
  if (!plan.targets.empty() || !plan.excludes.empty()) {
    cautions.emplace_back("Targeting left out a part of the configuration.");
  }
  if (plan.unread_objects != 0)
    cautions.emplace_back("Only the objects that change were refreshed.");
  if (std::ranges::count(plan.checks, state::CheckStatus::fail, &state::CheckResult::status) > 0) {
    cautions.emplace_back("A check has failed.");
  }
  if (values_withheld(plan)) {
    cautions.emplace_back("Values are not shown, for lack of the providers' schemas.");
  }
  return cautions;
}

}  // namespace loam::render::review

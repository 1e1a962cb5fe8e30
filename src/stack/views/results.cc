#include "stack/views/views.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <map>
#include <set>

#include "base/strings.h"
#include "render/text.h"

namespace loam::stack {
namespace {

constexpr std::array<std::string_view, 4> outcome_words{"succeeded", "failed", "skipped",
                                                        "excluded"};

std::string_view word_for(Outcome outcome) {
  return outcome_words.at(static_cast<std::size_t>(outcome));
}

std::string details_of(const UnitResult& result, std::string_view command) {
  std::vector<std::string> parts;
  if (result.outcome == Outcome::succeeded && result.counts) {
    const render::Counts& counts = *result.counts;
    std::string text = command == "plan"
                           ? counts.planned_text()
                           : fmt::format("{} added, {} changed, {} destroyed.", counts.added,
                                         counts.changed, counts.destroyed);
    text.pop_back();
    parts.push_back(result.has_changes ? text : "no changes");
  }
  if (!result.note.empty()) parts.push_back(render::printable_line(result.note));
  return join(parts, "; ");
}

/// The places of the units that one needs, directly or through units that have no place.
std::vector<std::size_t> nearest_needs(const Unit& unit,
                                       const std::map<const Unit*, std::size_t>& places) {
  std::vector<std::size_t> needs;
  std::set<const Unit*> seen;
  std::vector<const Unit*> pending{&unit};
  while (!pending.empty()) {
    const Unit* at = pending.back();
    pending.pop_back();
    for (const Unit* needed : at->dependencies) {
      if (!seen.insert(needed).second) continue;
      if (const auto place = places.find(needed); place != places.end()) {
        needs.push_back(place->second);
      } else {
        pending.push_back(needed);
      }
    }
  }
  return needs;
}

}  // namespace

std::string results_table(const std::vector<UnitResult>& results, std::string_view command) {
  std::size_t width = std::string_view("Unit").size();
  for (const UnitResult& result : results) width = std::max(width, result.unit->name.size());
  std::string text = results.empty() ? "" : fmt::format("\n{:{}}  Result\n", "Unit", width);
  for (const UnitResult& result : results) {
    text += trim(fmt::format("{:{}}  {:9}  {}", render::printable_line(result.unit->name), width,
                             word_for(result.outcome), details_of(result, command)));
    text += '\n';
  }
  std::vector<std::string> totals;
  for (const Outcome outcome :
       {Outcome::succeeded, Outcome::failed, Outcome::skipped, Outcome::excluded}) {
    if (const auto count = std::ranges::count(results, outcome, &UnitResult::outcome); count != 0)
      totals.push_back(fmt::format("{} {}", count, word_for(outcome)));
  }
  return text + (totals.empty() ? "No unit is selected.\n"
                                : fmt::format("\nUnits: {}.\n", join(totals, ", ")));
}

std::vector<render::TitledPlan> titled_plans(const std::vector<UnitResult>& results) {
  static const plan::Plan missing{.errored = true};
  std::map<const Unit*, std::size_t> places;
  for (const UnitResult& result : results) {
    if (result.outcome != Outcome::excluded) places.emplace(result.unit, places.size());
  }
  std::vector<render::TitledPlan> plans;
  for (const UnitResult& result : results) {
    if (result.outcome == Outcome::excluded) continue;
    const bool has_plan = result.outcome == Outcome::succeeded && result.plan;
    plans.push_back({result.note.empty() ? result.unit->name
                                         : fmt::format("{} ({})", result.unit->name, result.note),
                     has_plan ? result.shown_plan.get() : &missing, result.modules.get(),
                     nearest_needs(*result.unit, places)});
  }
  return plans;
}

}  // namespace loam::stack

#include "stack/tree/selection.h"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <cstdint>
#include <optional>
#include <utility>

#include "base/file.h"
#include "base/strings.h"
#include "stack/paths.h"

namespace loam::stack {
namespace {

using UnitSet = std::set<Unit*>;

bool take_prefix(std::string_view& text, std::string_view prefix) {
  if (!text.starts_with(prefix)) return false;
  text.remove_prefix(prefix.size());
  return true;
}

constexpr std::size_t any_depth = SIZE_MAX;

/// All that can be reached by at least one step, and at most `depth`.
UnitSet reachable(const UnitSet& starts, std::vector<Unit*> Unit::* steps,
                  std::size_t depth = any_depth) {
  UnitSet reached;
  for (std::vector<Unit*> edge(starts.begin(), starts.end()); depth != 0 && !edge.empty();
       --depth) {
    for (const Unit* unit : std::exchange(edge, {})) {
      for (Unit* next : unit->*steps) {
        if (reached.insert(next).second) edge.push_back(next);
      }
    }
  }
  return reached;
}

/// Of the digits beside `...`, which may be none. Nothing if it is other text.
std::optional<std::size_t> depth_from(std::string_view text) {
  const std::string digits(text);
  std::size_t depth = any_depth;
  const char* end = digits.data() + digits.size();
  return std::from_chars(digits.data(), end, depth).ptr == end ? std::optional(depth)
                                                               : std::nullopt;
}

/// Terragrunt's language of `--filter`.
class Filters {
 public:
  Filters(const std::vector<Unit*>& units, Session& session, Diagnostics& diagnostics)
      : units_(units), session_(session), diagnostics_(diagnostics) {}

  /// Each part after a `|` narrows what those before it chose.
  UnitSet apply(std::string_view query) {
    UnitSet chosen;
    bool is_first = true;
    for (std::string_view part : split(query, '|')) {
      part = trim(part);
      const bool is_negated = take_prefix(part, "!");
      const UnitSet matching = with_neighbours(trim(part));
      if (std::exchange(is_first, false))
        chosen = is_negated ? where([](const Unit&) { return true; }) : matching;
      std::erase_if(chosen, [&](Unit* unit) { return matching.contains(unit) == is_negated; });
    }
    return chosen;
  }

  [[nodiscard]] UnitSet where(const std::function<bool(const Unit&)>& test) const {
    UnitSet found;
    for (Unit* unit : units_) {
      if (is_in_reach(*unit) && test(*unit)) found.insert(unit);
    }
    return found;
  }

 private:
  /// A unit outside the folder has to be asked for.
  [[nodiscard]] bool is_in_reach(const Unit& unit) const {
    return !unit.is_external || session_.options().include_external;
  }

  /// `...X` adds the dependents of X, `X...` its dependencies, and `^` leaves X itself out. A
  /// number on the outside of the dots limits the steps.
  UnitSet with_neighbours(std::string_view term) {
    constexpr std::string_view dots = "...";
    std::optional<std::size_t> up;
    std::optional<std::size_t> down;
    if (const std::size_t at = term.find(dots);
        at != std::string_view::npos && term.size() > at + dots.size())
      up = depth_from(term.substr(0, at));
    if (up) term.remove_prefix(term.find(dots) + dots.size());
    if (const std::size_t at = term.rfind(dots); at != std::string_view::npos)
      down = depth_from(term.substr(at + dots.size()));
    if (down) term = term.substr(0, term.rfind(dots));
    const bool without_itself = take_prefix(term, "^");
    const UnitSet targets = matching(term);
    UnitSet found = without_itself ? UnitSet() : targets;
    found.merge(reachable(targets, &Unit::dependents, up.value_or(0)));
    found.merge(reachable(targets, &Unit::dependencies, down.value_or(0)));
    return found;
  }

  UnitSet matching(std::string_view term) {
    if (term.starts_with('[') && term.ends_with(']')) {
      const std::string range(term.substr(1, term.size() - 2));
      const std::size_t dots = range.find("...");
      UnitSet changed = changed_units(units_, range.substr(0, dots),
                                      dots == std::string::npos ? "HEAD" : range.substr(dots + 3),
                                      session_, diagnostics_);
      std::erase_if(changed, [&](const Unit* unit) { return !is_in_reach(*unit); });
      return changed;
    }
    if (term.starts_with('{') && term.ends_with('}'))
      return by_attribute("path", term.substr(1, term.size() - 2));
    if (const std::size_t equals = term.find('='); equals != std::string_view::npos) {
      return by_attribute(trim(term.substr(0, equals)), trim(term.substr(equals + 1)));
    }
    return by_attribute(
        term.starts_with('.') || term.find('/') != std::string_view::npos ? "path" : "name", term);
  }

  UnitSet by_attribute(std::string_view key, std::string_view value) {
    const std::string path = resolve_path(session_.options().directory, value);
    const bool is_plain = !value.empty() && value.find("...") == std::string_view::npos;
    if (key == "name" && is_plain)
      return where(
          [&](const Unit& unit) { return matches_glob(value, file_name(unit.directory)); });
    if (key == "path" && is_plain) {
      const std::string pattern = session_.shown(path);
      return where([&](const Unit& unit) { return matches_glob(pattern, unit.name); });
    }
    if (key == "source")
      return where([&](const Unit& unit) {
        return matches_glob(value, unit.draft.merged.only("terraform").text("source"));
      });
    if (key == "reading") {
      const auto is_meant = [&, pattern = session_.shown(path)](const std::string& file) {
        return matches_glob(pattern, session_.shown(file));
      };
      return where(
          [&](const Unit& unit) { return std::ranges::any_of(unit.draft.files_read, is_meant); });
    }
    if (key == "type" && (value == "unit" || value == "stack"))  // Only units ever run.
      return where([&](const Unit&) { return value == "unit"; });
    if (key == "external" && (value == "true" || value == "false")) {
      UnitSet found(units_.begin(), units_.end());
      std::erase_if(found,
                    [&](const Unit* unit) { return unit->is_external != (value == "true"); });
      return found;
    }
    diagnostics_.error("invalid-filter"_code, "Invalid filter")
        .because(
            fmt::format("Loam cannot select units by {}.", quote(fmt::format("{}={}", key, value))))
        .fix(
            "Give a name, a ./path, [REF], or one of name=, path=, source=, reading=, external= "
            "and type=.");
    return {};
  }

  const std::vector<Unit*>& units_;
  Session& session_;
  Diagnostics& diagnostics_;
};

UnitSet filtered_units(const std::vector<Unit*>& units, Session& session,
                       Diagnostics& diagnostics) {
  const Options& options = session.options();
  Filters filters(units, session, diagnostics);
  UnitSet chosen;
  UnitSet removed;
  bool has_choice = false;
  for (const std::string& filter : options.filters) {
    const std::string_view query = trim(filter);
    // One that only says what to leave out takes from all the others.
    if (query.starts_with('!') && query.find('|') == std::string_view::npos) {
      removed.merge(filters.apply(query.substr(1)));
    } else {
      has_choice = true;
      chosen.merge(filters.apply(query));
    }
  }
  if (!has_choice) chosen = filters.where([](const Unit&) { return true; });
  std::erase_if(chosen, [&](Unit* unit) { return removed.contains(unit); });
  const auto keep_with_dependents = [&](UnitSet kept) {
    kept.merge(reachable(kept, &Unit::dependents));
    std::erase_if(chosen, [&](Unit* unit) { return !kept.contains(unit); });
  };
  if (!options.changed_since.empty())
    keep_with_dependents(changed_units(units, options.changed_since, "", session, diagnostics));
  if (!options.dependents_of.empty()) {
    keep_with_dependents(
        filters.where([&](const Unit& unit) { return unit.directory == options.dependents_of; }));
  }
  return chosen;
}

bool excludes(const Section& block, const Options& options) {
  const std::string command = options.command.name();
  if (!block.is_on("if") || (!options.all && !block.is_on("no_run"))) return false;
  return block.lists("actions", command) || block.lists("actions", "all") ||
         (block.lists("actions", "all_except_output") && command != "output");
}

}  // namespace

void select_units(const std::vector<Unit*>& units, Session& session, Diagnostics& diagnostics) {
  const Options& options = session.options();
  const UnitSet chosen =
      options.all ? filtered_units(units, session, diagnostics)
                  : UnitSet{*std::ranges::find(units, options.directory, &Unit::directory)};
  UnitSet excluded;
  UnitSet with_dependencies;
  for (Unit* unit : chosen) {
    const Section& block = unit->draft.merged.only("exclude");
    if (!excludes(block, options)) continue;
    excluded.insert(unit);
    if (block.is_on("exclude_dependencies")) with_dependencies.insert(unit);
  }
  excluded.merge(reachable(with_dependencies, &Unit::dependencies));
  for (Unit* unit : chosen) {
    unit->is_excluded = excluded.contains(unit);
    unit->is_selected = !unit->is_excluded;
  }
}

}  // namespace loam::stack

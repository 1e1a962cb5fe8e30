#include "stack/tree/tree.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/file.h"
#include "base/semver.h"
#include "base/strings.h"
#include "base/thread.h"
#include "base/version.h"
#include "stack/paths.h"
#include "stack/tree/selection.h"

namespace loam::stack {
namespace {

/// The release whose files Loam reads.
constexpr std::string_view terragrunt_version = "1.0.6";

void check_version(const Section& settings, std::string_view name, std::string_view version,
                   Diagnostics& diagnostics) {
  if (!settings.has(name)) return;
  const auto allowed =
      VersionConstraints::parse(settings.text(name), VersionConstraints::Dialect::engine);
  if (allowed && allowed->allows(*Version::parse(version))) return;
  refuse_setting(
      name, settings.range_of(name),
      fmt::format("must be a constraint that allows {}, which Loam stands in for", version),
      diagnostics);
}

void check_requirements(const Section& settings, Diagnostics& diagnostics) {
  check_version(settings, "terraform_version_constraint", compatible_version, diagnostics);
  check_version(settings, "terragrunt_version_constraint", terragrunt_version, diagnostics);
  const std::string program = settings.text("terraform_binary");
  const std::string name = file_name(program);
  if (!program.empty() && name != "tofu" && name != "terraform" && name != "loam") {
    refuse_setting("terraform_binary", settings.range_of("terraform_binary"),
                   "names a program that Loam cannot stand in for", diagnostics);
  }
  if (!settings.value("iam_role").is_known()) {
    refuse_setting("iam_role", settings.range_of("iam_role"),
                   "cannot use the outputs of a dependency", diagnostics);
  }
  const Section& exclusion = settings.only("exclude");
  if (!exclusion.as_value().is_wholly_known() && !diagnostics.has_errors()) {
    refuse_setting("exclude", exclusion.range, "cannot use the outputs of a dependency",
                   diagnostics);
  }
}

void read_draft(Session& session, Unit& unit) {
  unit.draft = read_unit(session, {.path = unit.file, .is_draft = true}, unit.problems);
  unit.file_roles = unit.draft.roles;
  unit.role = unit.draft.roles[unit.file];
  const auto is_own = [&](const auto& entry) {
    return entry.second.key() != session.options().role.key();
  };
  if (unit.draft.used_credentials && std::ranges::any_of(unit.file_roles, is_own)) {
    unit.problems = {};
    unit.draft = read_unit(session, {.path = unit.file, .roles = unit.file_roles, .is_draft = true},
                           unit.problems);
  }
  if (!unit.problems.has_errors()) check_requirements(unit.draft.merged, unit.problems);
}

/// A file from the time when the root of a tree was named `terragrunt.hcl` too.
bool has_no_module(const Unit& unit) {
  return std::ranges::none_of(list_directory(unit.directory), is_module_file,
                              &DirectoryEntry::name);
}

void report_cycle(const std::vector<const Unit*>& path, const Unit& again,
                  Diagnostics& diagnostics) {
  std::vector<std::string> names;
  for (auto step = std::ranges::find(path, &again); step != path.end(); ++step)
    names.push_back((*step)->name);
  names.push_back(again.name);
  diagnostics.error("unit-cycle"_code, "Cycle among units")
      .at(std::ranges::find(path.back()->draft.needs, again.directory, &Need::directory)->range)
      .because(fmt::format("Each needs the next: {}.", join(names, " -> ")))
      .fix("Remove one of these dependencies, or move what both need into a unit of its own.");
}

}  // namespace

Tree::Tree(Session& session, Diagnostics& diagnostics) : session_(session) {
  const Options& options = session.options();
  std::map<std::string, std::set<std::string>> found;
  if (options.all) {
    found = discover_units(session, diagnostics);
  } else if (!unit_file_in(options.directory).empty()) {
    found[options.directory] = {};
  }
  if (diagnostics.has_errors()) return;
  if (found.empty()) {
    diagnostics.error("no-units"_code, "No Terragrunt unit")
        .because(fmt::format("There is no terragrunt.hcl {} {}.",
                             options.all ? "in or below" : "in", options.directory))
        .fix(options.all ? "Run Loam in the folder of the tree."
                         : "Run Loam in a unit's folder, or use \"loam run --all\" for the units "
                           "below this one.");
    return;
  }
  std::vector<std::string> directories;
  directories.reserve(found.size());
  for (const auto& [directory, origins] : found) directories.push_back(directory);
  read_all(std::move(directories));
  for (auto& [directory, unit] : units_) {
    unit.is_external = !found.contains(directory);
    if (!unit.is_external) unit.draft.files_read.merge(found[directory]);
  }
  if (options.all) drop_parents();
  link();

  std::vector<Unit*> units;
  units.reserve(units_.size());
  for (auto& [directory, unit] : units_) units.push_back(&unit);
  select_units(units, session, diagnostics);
  put_in_order(diagnostics);
  for (const Unit* unit : order_) diagnostics.append(unit->problems);
}

void Tree::read_all(std::vector<std::string> directories) {
  while (!directories.empty()) {
    std::vector<Unit*> fresh;
    for (const std::string& directory : std::exchange(directories, {})) {
      const std::string file = units_.contains(directory) ? "" : unit_file_in(directory);
      if (!file.empty())
        fresh.push_back(&(units_[directory] = {directory, session_.shown(directory), file}));
    }
    parallel_for(fresh.size(), [&](std::size_t index) { read_draft(session_, *fresh[index]); });
    for (const Unit* unit : fresh) {
      for (const Need& need : unit->draft.needs) directories.push_back(need.directory);
    }
  }
}

void Tree::drop_parents() {
  std::set<std::string> included;
  for (const auto& [directory, unit] : units_)
    included.insert(unit.draft.included.begin(), unit.draft.included.end());
  std::erase_if(units_, [&](const auto& entry) {
    return included.contains(entry.second.file) && has_no_module(entry.second);
  });
}

void Tree::link() {
  for (auto& [directory, unit] : units_) {
    std::map<std::string, Range> needs;
    for (const Need& need : unit.draft.needs) needs.emplace(need.directory, need.range);
    for (const auto& [folder, range] : needs) {
      if (const auto other = units_.find(folder); other != units_.end()) {
        unit.dependencies.push_back(&other->second);
        other->second.dependents.push_back(&unit);
        continue;
      }
      unit.problems.error("missing-dependency"_code, "Dependency not found")
          .at(range)
          .because(fmt::format("The unit {} needs {}, which holds no unit.", quote(unit.name),
                               quote(session_.shown(folder))))
          .fix("Name a folder with a terragrunt.hcl, by its path from this unit's.");
    }
  }
}

void Tree::put_in_order(Diagnostics& diagnostics) {
  struct Visit {
    std::size_t next_dependency = 0;
    bool is_done = false;
  };
  std::map<const Unit*, Visit> visits;
  std::vector<const Unit*> path;
  for (const auto& [directory, start] : units_) {
    if (start.is_selected && visits.try_emplace(&start).second) path.push_back(&start);
    while (!path.empty()) {
      const Unit* unit = path.back();
      Visit& visit = visits[unit];
      if (visit.next_dependency == unit->dependencies.size()) {
        visit.is_done = true;
        order_.push_back(unit);
        path.pop_back();
        continue;
      }
      const Unit* needed = unit->dependencies[visit.next_dependency++];
      if (const auto [known, is_new] = visits.try_emplace(needed); is_new) {
        path.push_back(needed);
      } else if (!known->second.is_done) {
        report_cycle(path, *needed, diagnostics);
      }
    }
  }
}

std::vector<std::vector<const Unit*>> Tree::waves() const {
  std::vector<std::vector<const Unit*>> groups;
  std::map<const Unit*, std::size_t> first_after;  // The first wave that may follow each unit.
  for (const Unit* unit : order_) {
    std::size_t wave = 0;
    for (const Unit* needed : unit->dependencies) wave = std::max(wave, first_after[needed]);
    first_after[unit] = wave + (unit->is_selected ? 1 : 0);
    if (!unit->is_selected) continue;
    groups.resize(std::max(groups.size(), wave + 1));
    groups[wave].push_back(unit);
  }
  for (auto& group : groups) std::ranges::sort(group, {}, &Unit::name);
  if (session_.options().command.is_destroy()) std::ranges::reverse(groups);
  return groups;
}

std::vector<const Unit*> Tree::excluded() const {
  std::vector<const Unit*> found;
  for (const auto& [directory, unit] : units_) {
    if (unit.is_excluded) found.push_back(&unit);
  }
  return found;
}

const Unit* Tree::find(const std::string& directory) const {
  const auto found = units_.find(directory);
  return found == units_.end() ? nullptr : &found->second;
}

}  // namespace loam::stack

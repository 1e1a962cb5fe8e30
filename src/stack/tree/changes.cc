#include <fmt/core.h>

#include <algorithm>
#include <stdexcept>

#include "base/file.h"
#include "base/os/files.h"
#include "base/process.h"
#include "base/strings.h"
#include "lockfile/lockfile.h"
#include "stack/copy/source.h"
#include "stack/paths.h"
#include "stack/tree/selection.h"

// Which units a change in Git touches.
namespace loam::stack {
namespace {

using Paths = std::set<std::string>;

/// `arguments` make Git print paths from the top of the work tree, each ended by a NUL.
Paths ask_git(const std::string& root, std::vector<std::string> arguments,
              const Environment& environment) {
  arguments.insert(arguments.begin(), "git");
  const ProcessResult result = run_process({std::move(arguments), root, environment});
  if (!result.status.succeeded())
    throw std::runtime_error(std::string(split(result.errors, '\n').front()));
  Paths paths;
  for (const std::string_view path : split(result.output, '\0')) {
    if (!path.empty()) paths.insert(resolve_path(root, path));
  }
  return paths;
}

/// What runs leave behind is no change, even where Git is not told to ignore it.
bool is_left_by_runs(const std::string& path) {
  const auto has = [&](std::string_view part) { return path.find(part) != std::string::npos; };
  return has(cache_folder) || has(stack_folder) || has("/.terraform/") || has(".tfstate") ||
         path.ends_with(lockfile::file_name);
}

std::string default_branch(const Options& options) {
  const ProcessResult setting = run_process(
      {{"git", "config", "init.defaultBranch"}, options.directory, options.environment});
  return trim(setting.output).empty() ? "main" : std::string(trim(setting.output));
}

Paths changed_files(const std::string& from, const std::string& to, const Options& options) {
  const std::string root = repository_root(options.directory);
  if (root.empty()) throw std::runtime_error("this folder is not in a Git repository");
  if (from.starts_with('-') || to.starts_with('-'))
    throw std::runtime_error("that is no name of a commit");
  std::vector<std::string> diff{"diff", "--name-only", "--no-renames", "-z", "--merge-base", from};
  if (!to.empty()) diff.push_back(to);
  diff.emplace_back("--");
  Paths changed = ask_git(root, std::move(diff), options.environment);
  if (!to.empty()) return changed;
  for (const std::string& path :
       ask_git(root, {"ls-files", "--others", "--exclude-standard", "-z"}, options.environment)) {
    if (!is_left_by_runs(path)) changed.insert(path);
  }
  return changed;
}

/// Adds a module's folder, and those of the local modules that it calls.
void add_module_folders(const std::string& start, Session& session, Paths& folders) {
  std::vector<std::string> pending{start};
  while (!pending.empty()) {
    const std::string folder = os::real_path(pending.back());
    pending.pop_back();
    if (!folders.insert(folder).second || file_kind(folder) != FileKind::directory) continue;
    for (const DirectoryEntry& entry : list_directory(folder)) {
      if (entry.kind != FileKind::regular || !is_module_file(entry.name)) continue;
      for (const std::string& source :
           session.module_facts(resolve_path(folder, entry.name)).local_sources) {
        pending.push_back(resolve_path(folder, source));
      }
    }
  }
}

/// Git names only the top of a submodule that has changed.
bool lies_in_one_of(const Paths& folders, const std::string& path) {
  for (std::string place = path; place != "/"; place = parent_path(place)) {
    if (folders.contains(place)) return true;
  }
  return false;
}

}  // namespace

Paths ingredients_of(const Unit& unit, Session& session) {
  Paths paths;
  add_module_folders(unit.directory, session, paths);
  const Source source = Source::of_unit(unit.draft.merged, unit.directory, session.options());
  if (source.is_local)
    add_module_folders(resolve_path(source.package, "./" + source.subfolder), session, paths);
  for (const std::string& path : unit.draft.files_read) paths.insert({path, os::real_path(path)});
  for (const Section& block : unit.draft.merged.only("terraform").sections) {
    for (const char* name : {"required_var_files", "optional_var_files", "execute", "arguments"}) {
      for (const std::string& word : block.texts(name)) {
        const std::string path =
            clean_path(word.substr(word.starts_with('-') ? word.find('=') + 1 : 0));
        if (path.starts_with('/') && file_kind(path) != FileKind::directory) paths.insert(path);
      }
    }
  }
  paths.erase(unit.directory);
  return paths;
}

std::set<Unit*> changed_units(const std::vector<Unit*>& units, const std::string& from,
                              const std::string& to, Session& session, Diagnostics& diagnostics) {
  Paths files;
  std::string base = from;
  try {
    if (base.empty()) base = default_branch(session.options());
    files = changed_files(base, to, session.options());
  } catch (const std::runtime_error& failure) {
    diagnostics.error("unknown-change"_code, "Cannot tell what has changed")
        .because(fmt::format("Comparing with {} failed: {}", quote(base), failure.what()))
        .fix(
            "Name a commit that this clone has. A shallow clone may need \"git fetch "
            "--unshallow\".");
    return {};
  }
  std::map<std::string, Unit*> by_directory;
  for (Unit* unit : units) by_directory[unit->directory] = unit;

  std::set<Unit*> touched;
  Paths places;  // The files, and all folders around them.
  for (const std::string& file : files) {
    if (file_name(file) == "terragrunt.hcl" && is_within(session.options().directory, file) &&
        file_kind(file) == FileKind::missing) {
      diagnostics.warning("unit-removed"_code, "A unit was removed")
          .because(fmt::format("{} is gone, so nothing destroys what it created.",
                               quote(session.shown(file))))
          .fix("Check out the earlier commit, and run \"loam destroy\" in that folder.");
    }
    bool has_owner = false;
    for (std::string place = file; place != "/"; place = parent_path(place)) {
      places.insert(place);
      if (by_directory.contains(place) && !std::exchange(has_owner, true))
        touched.insert(by_directory[place]);
    }
  }
  const auto is_changed = [&](const std::string& path) {
    return places.contains(path) || lies_in_one_of(files, path);
  };
  for (Unit* unit : units) {
    if (lies_in_one_of(files, unit->directory) ||
        std::ranges::any_of(ingredients_of(*unit, session), is_changed))
      touched.insert(unit);
  }
  return touched;
}

}  // namespace loam::stack

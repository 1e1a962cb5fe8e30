#include "upgrade/bridge/repository.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/file.h"
#include "base/os/files.h"
#include "base/paths.h"

namespace loam::upgrade::bridge {
namespace {

/// Leaves out submodules, such as the `upstream` of a patched provider: they are another's files.
void find_mod_files(const std::string& folder, std::vector<std::string>& found) {
  for (const DirectoryEntry& entry : list_directory(folder)) {
    const std::string path = resolve_path(folder, entry.name);
    if (entry.name == "go.mod" && entry.kind == FileKind::regular) found.push_back(path);
    if (entry.kind == FileKind::directory && !entry.is_link && !go::is_hidden_from_go(entry.name) &&
        file_kind(path + "/.git") == FileKind::missing) {
      find_mod_files(path, found);
    }
  }
}

/// The go.work that the go command would use in a folder. Empty if there is none.
std::string workspace_file(std::string folder, const Environment& environment) {
  const std::string setting = go::go_setting(environment, "GOWORK");
  if (setting.starts_with('/')) return clean_path(setting);
  if (setting == "off") return {};
  for (;; folder = parent_path(folder)) {
    std::string path = resolve_path(folder, "go.work");
    if (file_kind(path) == FileKind::regular) return path;
    if (folder == "/") return {};
  }
}

class BuildFinder {
 public:
  BuildFinder(const Options& options, go::ModFiles& files, Diagnostics& diagnostics)
      : options_(options), files_(files), diagnostics_(diagnostics) {}

  std::vector<go::Build> run() {
    std::vector<std::string> paths;
    if (file_kind(options_.folder) == FileKind::directory) find_mod_files(options_.folder, paths);
    std::vector<go::Build> builds;
    for (const std::string& path : paths) {
      if (files_.contains(path)) continue;  // With its workspace.
      go::Build build = workspace_of(path);
      if (std::ranges::find(build.modules, path) == build.modules.end()) build = {{path}, ""};
      for (const std::string& module : build.modules) load(module);
      builds.push_back(std::move(build));
    }
    return builds;
  }

 private:
  go::Build workspace_of(const std::string& path) {
    go::Build build{.workspace = workspace_file(parent_path(path), options_.environment)};
    if (build.workspace.empty() || !load(build.workspace)) return {};
    for (const std::string& folder : files_.at(build.workspace).uses) {
      const std::string module = resolve_path(parent_path(build.workspace), folder);
      build.modules.push_back(resolve_path(os::real_path(module), "go.mod"));
    }
    return build;
  }

  bool load(const std::string& path) {
    if (files_.contains(path)) return true;
    auto file = go::ModFile::parse(relative_path(options_.directory, path), read_file(path),
                                   go::ModFile::Origin::own, diagnostics_);
    return file && files_.emplace(path, *std::move(file)).second;
  }

  const Options& options_;
  go::ModFiles& files_;
  Diagnostics& diagnostics_;
};

}  // namespace

bool is_bridge(std::string_view module) {
  const std::string prefix = fmt::format("{}/v", bridge_project);
  return module.starts_with(prefix) &&
         module.find_first_not_of("0123456789", prefix.size()) == std::string_view::npos;
}

bool lists_bridge(const go::ModFile& file) {
  return std::ranges::any_of(file.requirements, [](const go::Requirement& requirement) {
    return is_bridge(requirement.module.path) || requirement.module.path == pf_module;
  });
}

const go::Replacement* fork_in(const go::ModFile& file) {
  const auto found = std::ranges::find_if(
      file.replacements, [](const go::Replacement& one) { return one.from.path == sdk_module; });
  return found == file.replacements.end() ? nullptr : &*found;
}

std::string bridge_in(const go::Graph& graph) {
  std::string newest;
  for (const auto& [path, selected] : graph.selected()) {
    if (is_bridge(path) && go::is_older(graph.version(newest), selected.version)) newest = path;
  }
  return newest;
}

std::optional<Repository> Repository::read(const Options& options, Diagnostics& diagnostics) {
  const std::size_t errors = diagnostics.error_count();
  Repository repository;
  repository.all_builds_ = BuildFinder(options, repository.files, diagnostics).run();
  if (diagnostics.error_count() != errors) return std::nullopt;
  bool has_bridge = false;
  for (const auto& [path, file] : repository.files) {
    has_bridge = has_bridge || lists_bridge(file);
    if (lists_bridge(file) || fork_in(file) != nullptr) repository.involved.insert(path);
  }
  if (!has_bridge) {
    diagnostics.error("bridge-not-found"_code, "No Pulumi bridge")
        .because(
            fmt::format("No go.mod in or below {} requires {}.", options.folder, bridge_project))
        .fix("Name the repository of a bridged provider.");
    return std::nullopt;
  }
  repository.involve_dependents();
  return repository;
}

void Repository::involve_users_of(const std::string& module) {
  for (const auto& [path, file] : files) {
    if (file.requirement(module) != nullptr) involved.insert(path);
  }
  involve_dependents();
}

void Repository::involve_dependents() {
  for (std::size_t before = 0; before != involved.size();) {
    before = involved.size();
    for (const auto& [path, file] : files) {
      for (const go::Replacement& replacement : file.replacements) {
        const std::string folder = resolve_path(parent_path(path), replacement.to.path);
        if (replacement.to.is_folder() && involved.contains(folder + "/go.mod"))
          involved.insert(path);
      }
    }
  }
  builds = all_builds_;
  std::erase_if(builds, [&](const go::Build& build) {
    return std::ranges::none_of(build.modules,
                                [&](const std::string& path) { return involved.contains(path); });
  });
}

std::string Repository::rewritten(const std::string& import) const {
  const bool moves = !pf_home.empty() && is_within(pf_module, import);
  return moves ? pf_home + import.substr(pf_module.size()) : import;
}

go::Imports Repository::imports(const go::Graph& graph, go::Library& library,
                                const std::string& path, bool thorough) const {
  const auto enters = [&](const std::string& module) {
    return thorough || is_within(bridge_project, module) || graph.source(module).is_folder();
  };
  const auto rewrite = [&](const go::ModuleId& source, const std::string& import) {
    return source.is_folder() && involved.contains(source.path + "/go.mod") ? rewritten(import)
                                                                            : import;
  };
  return go::follow_imports(graph, library, files.at(path), {enters, rewrite});
}

}  // namespace loam::upgrade::bridge

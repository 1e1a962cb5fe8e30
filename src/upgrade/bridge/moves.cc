#include "upgrade/bridge/moves.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/file.h"
#include "base/strings.h"
#include "upgrade/bridge/fit.h"

namespace loam::upgrade::bridge {
namespace {

/// The name that Pulumi's own tool is told, or empty.
std::string configured_upstream(const std::string& folder) {
  constexpr std::string_view key = "upstream-provider-name:";
  const std::string text = read_file_if_present(folder + "/.upgrade-config.yml").value_or("");
  for (const std::string_view line : split(text, '\n')) {
    if (!line.starts_with(key)) continue;
    std::string name(trim(split(line.substr(key.size()), '#')[0]));
    std::erase_if(name, [](char c) { return c == '"' || c == '\''; });
    return name;
  }
  return {};
}

/// The required modules that are named like a provider, and are not the repository's own.
std::vector<std::string> upstream_candidates(const Repository& repository, const Options& options) {
  const std::string configured = configured_upstream(options.folder);
  const auto is_provider = [&](std::string_view element) {
    return configured.empty() ? element.starts_with("terraform-provider-") : element == configured;
  };
  std::set<std::string> found;
  for (const auto& [path, file] : repository.files) {
    for (const go::Requirement& requirement : file.requirements) {
      if (std::ranges::any_of(split(requirement.module.path, '/'), is_provider)) {
        found.insert(requirement.module.path);
      }
    }
  }
  for (const auto& [path, file] : repository.files) found.erase(file.module);
  return {found.begin(), found.end()};
}

/// Why the upstream cannot be moved there, or empty.
std::string upstream_obstacle(const Repository& repository, const go::ModuleId& wanted) {
  bool is_required = false;
  for (const auto& [path, file] : repository.files) {
    const go::Requirement* now = file.requirement(wanted.path);
    if (const go::Replacement* other = file.replacement(wanted)) {
      return fmt::format("{} replaces {} with {}, which Loam does not move.", file.name(),
                         wanted.path, other->to.text());
    }
    if (file.exclusions.contains(wanted)) {
      return fmt::format("{} excludes {}.", file.name(), wanted.text());
    }
    if (now != nullptr && go::is_older(wanted.version, now->module.version)) {
      return fmt::format("{} requires {} already, and Loam lowers no requirement.", file.name(),
                         now->module.text());
    }
    is_required = is_required || now != nullptr;
  }
  return is_required ? "" : fmt::format("No go.mod requires {}.", wanted.path);
}

void set_fork(go::ModFile& file, const std::optional<go::ModuleId>& fork) {
  const go::Replacement* now = fork_in(file);
  if (now != nullptr && now->to.is_folder()) return;  // The user's own fork.
  if (fork) {
    file.replace(std::string(sdk_module), *fork);
  } else {
    file.drop_replacements(sdk_module);
  }
}

/// A main module's file with what the graph says it should list.
go::ModFile settled(const Repository& draft, const go::Graph& graph, go::Library& library,
                    const std::string& path) {
  const go::ModFile& old = draft.files.at(path);
  go::ModFile file = old;
  for (const go::Requirement& requirement : old.requirements) {
    const go::ModuleId selected{requirement.module.path, graph.version(requirement.module.path)};
    if (!selected.version.empty()) {
      file.require(selected);
    } else if (graph.excludes(requirement.module)) {
      file.drop_requirement(selected.path);
    }
  }
  const go::Imports imports = draft.imports(graph, library, path, true);
  for (const std::string& module : imports.modules) {
    const bool is_direct = imports.direct.contains(module);
    if (!graph.version(module).empty() && (is_direct || file.is_pruned())) {
      file.require({module, graph.version(module)}, !is_direct);
    }
  }
  file.raise_go(graph.least_go());
  return file;
}

/// Gives whether anything has changed.
bool settle_build(Repository& draft, const go::Build& build, go::Library& library) {
  const go::Graph graph(draft.files, build, library);
  go::ModFiles next;
  for (const std::string& path : build.modules) {
    if (draft.involved.contains(path)) next.emplace(path, settled(draft, graph, library, path));
  }
  bool changed = false;
  for (auto& [path, file] : next) {
    if (!build.workspace.empty()) draft.files.at(build.workspace).raise_go(file.go);
    changed = changed || file.text() != draft.files.at(path).text();
    draft.files.at(path) = std::move(file);
  }
  return changed;
}

}  // namespace

bool move_upstream(Repository& draft, const Options& options, go::Library& library,
                   Diagnostics& diagnostics) {
  if (options.upstream.empty()) return true;
  const auto refuse = [&](std::string cause) {
    diagnostics.error("bridge-invalid-upstream"_code, "Cannot move the upstream provider")
        .because(std::move(cause))
        .fix("Give -upstream=MODULE@VERSION with a later release, or move it with go get.");
    return false;
  };
  const std::size_t at = options.upstream.find('@');
  const std::vector<std::string> modules = at == std::string::npos
                                               ? upstream_candidates(draft, options)
                                               : std::vector{options.upstream.substr(0, at)};
  if (modules.size() != 1) {
    return refuse(modules.empty() ? "No required module is named like a provider."
                                  : fmt::format("It could be any of {}.", join(modules, ", ")));
  }
  go::ModuleId wanted{modules[0], options.upstream.substr(at == std::string::npos ? 0 : at + 1)};
  if (wanted.version == "latest" && !library.releases(wanted.path).empty()) {
    wanted.version = library.releases(wanted.path).back();
  }
  if (go::is_version("v" + wanted.version)) wanted.version.insert(0, "v");
  if (!go::is_version(wanted.version)) {
    return refuse(fmt::format("{} is no version of a module.", quote(wanted.version)));
  }
  if (std::string obstacle = upstream_obstacle(draft, wanted); !obstacle.empty()) {
    return refuse(std::move(obstacle));
  }
  draft.involve_users_of(wanted.path);
  for (auto& [path, file] : draft.files) {
    if (file.requirement(wanted.path) != nullptr) file.require(wanted);
  }
  return true;
}

void move_bridge(Repository& draft, const go::ModuleId& bridge, go::Library& library) {
  for (const go::Build& build : draft.builds) {
    for (const std::string& path : build.modules) {
      go::ModFile& file = draft.files.at(path);
      if (lists_bridge(file)) file.require(bridge);
    }
  }
  // The bridge may be replaced itself, and then that is whose fork counts.
  go::ModuleId source = bridge;
  for (const auto& [path, file] : draft.files) {
    if (const go::Replacement* other = file.replacement(bridge)) {
      source = other->to;
      if (source.is_folder()) source.path = resolve_path(parent_path(path), source.path);
    }
  }
  const std::optional<go::ModuleId> fork = fork_of(library.mod_file(source));
  for (const go::Build& build : draft.builds) {
    for (const std::string& path : build.files()) {
      go::ModFile& file = draft.files.at(path);
      if (lists_bridge(file) || fork_in(file) != nullptr) set_fork(file, fork);
    }
  }
  for (const go::Build& build : draft.builds) {
    const std::string& path = build.modules.front();
    if (!build.workspace.empty() || lists_bridge(draft.files.at(path))) continue;
    const go::Graph graph(draft.files, build, library);
    if (draft.imports(graph, library, path, false).modules.contains(bridge.path)) {
      set_fork(draft.files.at(path), fork);
    }
  }
}

void move_pf(Repository& draft, const go::ModuleId& bridge, go::Library& library) {
  const std::string pf(pf_module);
  std::vector<go::ModFile*> users;
  for (auto& [path, file] : draft.files) {
    if (file.requirement(pf) != nullptr) users.push_back(&file);
  }
  if (users.empty()) return;
  if (has_taken_in_pf(library, bridge)) {
    draft.pf_home = fmt::format("{}/{}", bridge.path, pf_folder);
    for (go::ModFile* file : users) {
      file->drop_requirement(pf);
      file->drop_replacements(pf);
    }
    return;
  }
  const std::vector<std::string>& releases = library.releases(pf);
  const auto partner = std::find_if(releases.rbegin(), releases.rend(), [&](const auto& version) {
    const go::Requirement* needed = library.mod_file({pf, version}).requirement(bridge.path);
    return needed == nullptr || !go::is_older(bridge.version, needed->module.version);
  });
  for (go::ModFile* file : users) {
    if (partner != releases.rend() &&
        go::is_older(file->requirement(pf)->module.version, *partner)) {
      file->require({pf, *partner});
    }
  }
}

void settle(Repository& draft, go::Library& library) {
  for (bool changed = true; changed;) {
    changed = false;
    for (const go::Build& build : draft.builds) changed |= settle_build(draft, build, library);
  }
}

}  // namespace loam::upgrade::bridge

#include "upgrade/go/graph.h"

#include <utility>

#include "base/file.h"

namespace loam::upgrade::go {
namespace {

/// From this release on, a module's `go` line binds those that require it.
constexpr std::string_view first_binding_go = "1.21";

}  // namespace

std::vector<std::string> Build::files() const {
  std::vector<std::string> all = modules;
  if (!workspace.empty()) all.insert(all.begin(), workspace);
  return all;
}

Graph::Graph(const ModFiles& files, const Build& build, Library& library)
    : files_(files), build_(build), library_(library) {
  for (const std::string& path : build.modules) {
    const ModFile& file = files.at(path);
    mains_[file.module] = parent_path(path);
    exclusions_.insert(file.exclusions.begin(), file.exclusions.end());
  }
  std::map<Visit, ModuleId> roots;  // With who asks for each.
  for (const std::string& path : build.modules) {
    const ModFile& file = files.at(path);
    for (const Requirement& requirement : file.requirements) {
      if (excludes(requirement.module)) continue;
      roots.emplace(Visit{requirement.module, !file.is_pruned()}, ModuleId{parent_path(path), ""});
    }
  }
  // Pruning hides what a raised requirement needs, so selection repeats with it as a root.
  do {
    selected_.clear();
    loaded_.clear();
    least_go_.clear();
    std::vector<Visit> first;
    for (const auto& [root, asker] : roots) {
      ask_for(root.id, asker);
      first.push_back(root);
    }
    load(std::move(first));
  } while (raise(roots));
}

std::string Graph::version(std::string_view path) const {
  const auto found = selected_.find(path);
  return found == selected_.end() ? "" : found->second.version;
}

ModuleId Graph::source(const std::string& path) const {
  const auto main = mains_.find(path);
  return main != mains_.end() ? ModuleId{main->second, ""} : replaced({path, version(path)});
}

const ModFile& Graph::mod_file(const ModuleId& source) const {
  const auto own = source.is_folder() ? files_.find(source.path + "/go.mod") : files_.end();
  return own != files_.end() ? own->second : library_.mod_file(source);
}

ModuleId Graph::replaced(const ModuleId& id) const {
  for (const std::string& path : build_.files()) {
    const Replacement* replacement = files_.at(path).replacement(id);
    if (replacement == nullptr) continue;
    const ModuleId& to = replacement->to;
    return to.is_folder() ? ModuleId{resolve_path(parent_path(path), to.path), ""} : to;
  }
  return id;
}

void Graph::ask_for(const ModuleId& id, const ModuleId& asker) {
  if (mains_.contains(id.path)) return;
  Selected& now = selected_[id.path];
  const bool explains_better =
      now.version == id.version && now.asked_by.is_folder() && !asker.is_folder();
  if (explains_better || is_older(now.version, id.version)) now = {id.version, asker};
}

void Graph::load(std::vector<Visit> level) {
  std::set<Visit> seen(level.begin(), level.end());
  while (!level.empty()) {
    std::vector<ModuleId> sources;
    sources.reserve(level.size());
    for (const Visit& visit : level) sources.push_back(replaced(visit.id));
    library_.prefetch(sources);
    for (const auto& [id, whole] : std::exchange(level, {})) {
      const ModuleId source = replaced(id);
      // The modules of a workspace may require each other at versions that were never released.
      if (mains_.contains(id.path) && !library_.has(source)) continue;
      const ModFile& file = mod_file(source);
      loaded_.insert(source);
      if (!is_older_go(file.go, first_binding_go) && is_older_go(least_go_, file.go)) {
        least_go_ = file.go;
      }
      for (const Requirement& requirement : file.requirements) {
        if (excludes(requirement.module)) continue;
        ask_for(requirement.module, source);
        const Visit next{requirement.module, true};
        if ((whole || !file.is_pruned()) && seen.insert(next).second) level.push_back(next);
      }
    }
  }
}

bool Graph::raise(std::map<Visit, ModuleId>& roots) const {
  // A workspace keeps what its modules list, since the go command does not rewrite them.
  std::map<Visit, ModuleId> raised;
  if (!build_.workspace.empty()) raised = roots;
  for (const auto& [root, asker] : roots) {
    const auto now = selected_.find(root.id.path);
    if (now == selected_.end() || now->second.version == root.id.version) {
      raised.emplace(root, asker);
    } else {
      raised.emplace(Visit{{root.id.path, now->second.version}, root.whole}, now->second.asked_by);
    }
  }
  return std::exchange(roots, raised) != raised;
}

}  // namespace loam::upgrade::go

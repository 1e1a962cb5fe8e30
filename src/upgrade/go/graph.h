#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "upgrade/go/library.h"

namespace loam::upgrade::go {

/// What the go command builds together: one module, or those of a workspace.
struct Build {
  std::vector<std::string> modules;  // The paths of their go.mod files.
  std::string workspace;             // The path of go.work, or empty.

  /// The workspace's first, since its replacements win.
  [[nodiscard]] std::vector<std::string> files() const;
};

/// The versions that minimal version selection gives a build, once the go command has brought its
/// requirements up to date. It must not be used after an edit of the files.
class Graph {
 public:
  struct Selected {
    std::string version;
    ModuleId asked_by;  // A dependency if one asks for this version, else a main module's folder.
  };

  Graph(const ModFiles& files, const Build& build, Library& library);

  /// By path, without the main modules.
  [[nodiscard]] const std::map<std::string, Selected, std::less<>>& selected() const {
    return selected_;
  }
  /// Empty if the module is not selected.
  [[nodiscard]] std::string version(std::string_view path) const;
  [[nodiscard]] bool has(std::string_view path) const {
    return mains_.contains(path) || selected_.contains(path);
  }
  /// Where the source of a module in the graph comes from, after replacement.
  [[nodiscard]] ModuleId source(const std::string& path) const;
  [[nodiscard]] const ModFile& mod_file(const ModuleId& source) const;
  /// The sources whose go.mod files were read.
  [[nodiscard]] const std::set<ModuleId>& loaded() const { return loaded_; }
  /// The least `go` line that those allow. Empty if they allow any.
  [[nodiscard]] const std::string& least_go() const { return least_go_; }
  [[nodiscard]] bool excludes(const ModuleId& id) const { return exclusions_.contains(id); }

 private:
  struct Visit {
    ModuleId id;
    bool whole;  // All below it counts, since a module on the way there has no pruned graph.
    friend auto operator<=>(const Visit&, const Visit&) = default;
  };

  [[nodiscard]] ModuleId replaced(const ModuleId& id) const;
  void ask_for(const ModuleId& id, const ModuleId& asker);
  void load(std::vector<Visit> level);
  [[nodiscard]] bool raise(std::map<Visit, ModuleId>& roots) const;

  const ModFiles& files_;
  const Build& build_;
  Library& library_;
  std::map<std::string, std::string, std::less<>> mains_;  // Folders, by module path.
  std::set<ModuleId> exclusions_;
  std::map<std::string, Selected, std::less<>> selected_;
  std::set<ModuleId> loaded_;
  std::string least_go_;
};

}  // namespace loam::upgrade::go

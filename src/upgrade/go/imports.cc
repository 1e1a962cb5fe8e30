#include "upgrade/go/imports.h"

#include <algorithm>
#include <deque>

namespace loam::upgrade::go {
namespace {

class ImportFollower {
 public:
  ImportFollower(const Graph& graph, Library& library, const ImportWalk& walk)
      : graph_(graph), library_(library), walk_(walk) {}

  Imports run(const ModFile& main) {
    const ModuleId source = graph_.source(main.module);
    for (const auto& [folder, package] : library_.contents(source)->packages) {
      const std::string importer = folder.empty() ? main.module : main.module + "/" + folder;
      add(package.imports, source, importer);
      add(package.test_imports, source, importer);
    }
    add({main.tools.begin(), main.tools.end()}, source, main.module);
    for (std::size_t count = pending_.size(); count > 0; --count) follow_next();
    found_.direct = found_.modules;
    while (!pending_.empty()) follow_next();
    std::erase_if(found_.missing,
                  [&](const MissingPackage& missing) { return missing.module == main.module; });
    return std::move(found_);
  }

 private:
  void add(const std::set<std::string>& imports, const ModuleId& source,
           const std::string& importer) {
    for (const std::string& written : imports) {
      const std::string import = walk_.rewrite ? walk_.rewrite(source, written) : written;
      if (seen_.insert(import).second)
        pending_.push_back({.package = import, .importer = importer});
    }
  }

  /// Any module whose path starts the package's may have it.
  void follow_next() {
    MissingPackage wanted = std::move(pending_.front());
    pending_.pop_front();
    const std::string& path = wanted.package;
    for (std::size_t end = path.size(); end != std::string::npos && end != 0;
         end = path.rfind('/', end - 1)) {
      const std::string module = path.substr(0, end);
      if (!graph_.has(module)) continue;
      if (walk_.enters && !walk_.enters(module)) return;
      const ModuleId source = graph_.source(module);
      if (const Contents* contents = library_.contents(source)) {
        const auto package = contents->packages.find(path.substr(std::min(end + 1, path.size())));
        if (package == contents->packages.end()) {
          if (wanted.module.empty()) wanted.module = module;
          continue;
        }
        add(package->second.imports, source, path);
      }
      found_.modules.insert(module);
      return;
    }
    if (!wanted.module.empty()) found_.missing.push_back(std::move(wanted));
  }

  const Graph& graph_;
  Library& library_;
  const ImportWalk& walk_;
  std::deque<MissingPackage> pending_;  // Missing until they are found.
  std::set<std::string> seen_;
  Imports found_;
};

}  // namespace

Imports follow_imports(const Graph& graph, Library& library, const ModFile& main,
                       const ImportWalk& walk) {
  return ImportFollower(graph, library, walk).run(main);
}

}  // namespace loam::upgrade::go

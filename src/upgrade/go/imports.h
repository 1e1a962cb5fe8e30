#pragma once

#include <functional>
#include <set>
#include <string>
#include <vector>

#include "upgrade/go/graph.h"

namespace loam::upgrade::go {

/// A package that the module which should have it lacks.
struct MissingPackage {
  std::string package;
  std::string module;
  std::string importer;  // A package.
};

struct Imports {
  std::set<std::string> modules;  // The paths of those that provide a package.
  std::set<std::string> direct;   // Those of them that the main module itself imports from.
  std::vector<MissingPackage> missing;
};

struct ImportWalk {
  /// Whether to fetch a module and go on through its packages. Empty for all.
  std::function<bool(const std::string& module)> enters;
  /// What an import in a module will be once its files are rewritten. May be empty.
  std::function<std::string(const ModuleId& source, const std::string& import)> rewrite;
};

/// Follows the imports of a main module's packages, tests and tools, for every platform. A module
/// whose source cannot be had is taken to provide what is asked of it.
[[nodiscard]] Imports follow_imports(const Graph& graph, Library& library, const ModFile& main,
                                     const ImportWalk& walk);

}  // namespace loam::upgrade::go

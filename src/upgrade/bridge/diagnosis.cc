#include "upgrade/bridge/diagnosis.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/strings.h"
#include "upgrade/bridge/fit.h"

namespace loam::upgrade::bridge {
namespace {

/// Examines one build.
class Examiner {
 public:
  Examiner(const Repository& repository, const go::Build& build, go::Library& library, Depth depth,
           Diagnosis& diagnosis)
      : repository_(repository),
        build_(build),
        library_(library),
        depth_(depth),
        diagnosis_(diagnosis),
        graph_(repository.files, build, library),
        bridge_(bridge_in(graph_)) {}

  void run() {
    if (!bridge_.empty() && compiles_bridge()) {
      const go::ModuleId bridge{bridge_, graph_.version(bridge_)};
      if (go::is_older(diagnosis_.bridge.version, bridge.version)) diagnosis_.bridge = bridge;
      selection_.file = file(build_.files().front()).name();
      selection_.bridge = name(graph_.source(bridge_));
      if (graph_.has(sdk_) && graph_.has(protocol_)) check_fit();
      if (depth_ == Depth::trial && diagnosis_.findings.has_errors()) return;
      check_replacements();
      check_pf();
      diagnosis_.selections.push_back(selection_);
    }
    for (const std::string& path : build_.modules) {
      if (!repository_.involved.contains(path)) continue;
      check_packages(path);
      if (build_.workspace.empty()) check_requirements(file(path));
    }
  }

 private:
  [[nodiscard]] const go::ModFile& file(const std::string& path) const {
    return repository_.files.at(path);
  }

  [[nodiscard]] std::string name(const go::ModuleId& source) const {
    const auto own = repository_.files.find(source.path + "/go.mod");
    return own == repository_.files.end() ? source.text() : own->second.name();
  }

  /// A module that only builds on the provider's has the bridge in its graph, and need not link it.
  [[nodiscard]] bool compiles_bridge() const {
    return std::ranges::any_of(build_.modules, [&](const std::string& path) {
      return lists_bridge(file(path)) ||
             repository_.imports(graph_, library_, path, false).modules.contains(bridge_);
    });
  }

  /// Nowhere, if no main module lists it.
  [[nodiscard]] Range requirement_range(std::string_view module) const {
    for (const std::string& path : build_.modules) {
      if (const go::Requirement* found = file(path).requirement(module)) return found->range;
    }
    return {};
  }

  [[nodiscard]] Range fork_range() const {
    for (const std::string& path : build_.files()) {
      if (const go::Replacement* fork = fork_in(file(path))) return fork->range;
    }
    return requirement_range(bridge_);
  }

  [[nodiscard]] const go::ModFile& bridge_file() const {
    return graph_.mod_file(graph_.source(bridge_));
  }

  /// Without source, an SDK is known to fit only what it or its bridge was released with.
  [[nodiscard]] bool is_vouched_for(const go::ModuleId& protocol, const go::ModuleId& sdk) const {
    const auto vouches = [&](const go::ModFile& witness) {
      const go::Requirement* required = witness.requirement(protocol_);
      return required != nullptr && protocol.path == protocol_ &&
             !go::is_older(required->module.version, protocol.version);
    };
    return vouches(graph_.mod_file(sdk)) ||
           (fork_of(bridge_file()) == sdk && vouches(bridge_file()));
  }

  void check_fit() {
    const go::ModuleId sdk = graph_.source(sdk_);
    const go::ModuleId protocol = graph_.source(protocol_);
    selection_.sdk = name(sdk);
    selection_.protocol = name(protocol);
    const bool is_pinned = protocol != go::ModuleId{protocol_, graph_.version(protocol_)};
    selection_.protocol_required_by =
        is_pinned ? "a replace line" : name(graph_.selected().at(protocol_).asked_by);
    const std::string chosen = fmt::format("Go selects {}, because {} requires it.",
                                           selection_.protocol, selection_.protocol_required_by);
    const auto missing = missing_methods(library_, protocol, sdk);
    if (missing ? missing->empty() : is_vouched_for(protocol, sdk)) {
      selection_.fit = Fit::fits;
      if (missing && depth_ == Depth::explained && !is_pinned) find_first_misfit(sdk);
    } else if (missing) {
      selection_.fit = Fit::lacks_methods;
      selection_.missing_methods = *missing;
      diagnosis_.findings
          .error("bridge-missing-methods"_code, "The SDK fork does not fit the protocol library")
          .at(fork_range())
          .because(
              fmt::format("{} The provider server of {} does not implement it: missing method {}.",
                          chosen, selection_.sdk, join(*missing, ", ")));
    } else {
      diagnosis_.findings
          .error("bridge-fit-unknown"_code, "The SDK fork is not known to fit the protocol library")
          .at(fork_range())
          .because(fmt::format(
              "{} That is newer than any go.mod pairs with {}, and GOPROXY has no source of the "
              "two in which to compare their methods.",
              chosen, selection_.sdk));
    }
  }

  void find_first_misfit(const go::ModuleId& sdk) {
    if (!library_.has_list(protocol_)) return;
    for (const std::string& version : library_.releases(protocol_)) {
      if (!go::is_older(graph_.version(protocol_), version)) continue;
      const auto missing = missing_methods(library_, {protocol_, version}, sdk);
      if (!missing || missing->empty()) continue;
      selection_.first_misfit = version;
      selection_.later_methods = *missing;
      return;
    }
  }

  void check_replacements() {
    if (!graph_.has(sdk_) || graph_.source(sdk_).is_folder()) return;  // The user's own fork.
    const std::optional<go::ModuleId> wanted = fork_of(bridge_file());
    const std::string expected =
        fmt::format("{} is built with {}, and Go ignores the replace lines of a dependency.",
                    selection_.bridge, wanted ? wanted->text() : "the ordinary SDK");
    const std::string outlook =
        selection_.first_misfit.empty()
            ? ""
            : fmt::format(
                  " It fits the protocol library only until something requires {}: then "
                  "the build fails with missing method {}.",
                  selection_.first_misfit, join(selection_.later_methods, ", "));
    bool is_stale = false;
    for (const std::string& path : build_.files()) {
      const go::Replacement* fork = fork_in(file(path));
      if (fork == nullptr || fork->to == wanted) continue;
      is_stale = true;
      diagnosis_.findings.error("bridge-stale-replace"_code, "Stale replace of the plugin SDK")
          .at(fork->range)
          .because(fmt::format("{} This line names another fork, {}.{}", expected, fork->to.text(),
                               outlook));
    }
    if (is_stale || !wanted || graph_.source(sdk_) == wanted) return;
    diagnosis_.findings.error("bridge-missing-replace"_code, "Missing replace of the plugin SDK")
        .at(fork_range())
        .because(fmt::format("{} No replace line here applies to {}.", expected, selection_.sdk));
  }

  void check_pf() {
    const std::string pf(pf_module);
    const Range range = requirement_range(pf);
    if (!range) return;
    selection_.pf = name(graph_.source(pf));
    // A draft has moved what imports it can, and keeps `pf` only where a dependency needs it.
    if (!repository_.pf_home.empty() || !imports_pf()) return;
    const std::vector<std::string>& releases = library_.releases(bridge_);
    const go::ModuleId newest{bridge_,
                              releases.empty() ? graph_.version(bridge_) : releases.back()};
    if (!has_taken_in_pf(library_, newest)) return;
    diagnosis_.findings.error("bridge-separate-pf"_code, "The pf module is now part of the bridge")
        .at(range)
        .because(fmt::format("Its packages have moved to {}/{}, and the separate module does not "
                             "follow the bridge any more.{}",
                             bridge_, pf_folder, lost_packages(graph_.source(pf), newest)));
  }

  /// Also true of a module with no source yet, whose go.mod is all that there is to go by.
  [[nodiscard]] bool imports_pf() const {
    return std::ranges::any_of(build_.modules, [&](const std::string& path) {
      const go::Requirement* pf = file(path).requirement(pf_module);
      if (pf == nullptr) return false;
      const go::Imports imports = repository_.imports(graph_, library_, path, false);
      return imports.direct.empty() || imports.direct.contains(pf->module.path);
    });
  }

  /// A sentence on what `pf` imports from the bridge that the newest lacks, or nothing.
  [[nodiscard]] std::string lost_packages(const go::ModuleId& pf,
                                          const go::ModuleId& newest) const {
    const go::Contents* importer = library_.contents(pf);
    const go::Contents* bridge = library_.contents(newest);
    if (importer == nullptr || bridge == nullptr) return {};
    std::set<std::string> lost;
    for (const auto& [folder, package] : importer->packages) {
      for (const std::string& import : package.imports) {
        if (import.starts_with(bridge_ + "/") &&
            !bridge->packages.contains(import.substr(bridge_.size() + 1))) {
          lost.insert(import);
        }
      }
    }
    if (lost.empty()) return {};
    return fmt::format(" {} imports {}, which bridge {} does not contain.", selection_.pf,
                       join(std::vector(lost.begin(), lost.end()), ", "), newest.version);
  }

  void check_packages(const std::string& path) {
    const bool thorough = depth_ == Depth::thorough;
    for (const auto& [package, module, importer] :
         repository_.imports(graph_, library_, path, thorough).missing) {
      // The repository's own packages may be generated ones.
      if (graph_.source(module).is_folder()) continue;
      diagnosis_.findings.error("bridge-missing-package"_code, "An imported package is gone")
          .at(requirement_range(module))
          .because(fmt::format("{} imports {}, but {} does not contain that package.", importer,
                               package, graph_.source(module).text()));
    }
  }

  void check_requirements(const go::ModFile& main) {
    for (const auto& [module, range] : main.requirements) {
      const auto selected = graph_.selected().find(module.path);
      if (selected == graph_.selected().end() || selected->second.version == module.version)
        continue;
      diagnosis_.findings.warning("bridge-go-mod-behind"_code, "go.mod is behind its dependencies")
          .at(range)
          .because(fmt::format("Go selects {}, because {} requires it, and builds nothing until "
                               "this line says so.",
                               selected->second.version, name(selected->second.asked_by)));
      return;
    }
  }

  const Repository& repository_;
  const go::Build& build_;
  go::Library& library_;
  const Depth depth_;
  Diagnosis& diagnosis_;
  const go::Graph graph_;
  const std::string bridge_;
  const std::string sdk_{sdk_module};
  const std::string protocol_{protocol_module};
  Selection selection_;
};

}  // namespace

Diagnosis diagnose(const Repository& repository, go::Library& library, Depth depth) {
  Diagnosis diagnosis;
  for (const go::Build& build : repository.builds) {
    Examiner(repository, build, library, depth, diagnosis).run();
  }
  return diagnosis;
}

}  // namespace loam::upgrade::bridge

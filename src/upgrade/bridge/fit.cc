#include "upgrade/bridge/fit.h"

#include <algorithm>
#include <iterator>

#include "base/paths.h"

namespace loam::upgrade::bridge {
namespace {

struct GoType {
  const char* folder;
  const char* name;
};
constexpr GoType server_interface{"tfprotov5", "ProviderServer"};
constexpr GoType sdk_server{"helper/schema", "GRPCProviderServer"};

std::optional<std::set<std::string>> methods_of(go::Library& library, const go::ModuleId& module,
                                                const GoType& type) {
  const go::Contents* contents = library.contents(module);
  if (contents == nullptr) return std::nullopt;
  const auto package = contents->packages.find(type.folder);
  if (package == contents->packages.end() || !package->second.types.declares(type.name)) {
    return std::nullopt;
  }
  return package->second.types.methods(type.name);
}

}  // namespace

std::set<std::string> deciding_folders() { return {server_interface.folder, sdk_server.folder}; }

std::optional<std::vector<std::string>> missing_methods(go::Library& library,
                                                        const go::ModuleId& protocol,
                                                        const go::ModuleId& sdk) {
  const auto demanded = methods_of(library, protocol, server_interface);
  const auto offered = methods_of(library, sdk, sdk_server);
  if (!demanded || !offered) return std::nullopt;
  std::vector<std::string> missing;
  std::ranges::set_difference(*demanded, *offered, std::back_inserter(missing));
  return missing;
}

std::optional<go::ModuleId> fork_of(const go::ModFile& bridge) {
  const go::Replacement* fork = fork_in(bridge);
  return fork == nullptr || fork->to.is_folder() ? std::nullopt : std::optional(fork->to);
}

bool has_taken_in_pf(go::Library& library, const go::ModuleId& bridge) {
  if (const go::Contents* contents = library.contents(bridge)) {
    return std::ranges::any_of(contents->packages, [](const auto& package) {
      return is_within(pf_folder, package.first);
    });
  }
  // Without source: the last `pf` is deprecated, and only forwards to the bridge that it requires.
  const std::string pf(pf_module);
  const std::vector<std::string>& releases = library.releases(pf);
  if (releases.empty()) return false;
  const go::ModFile& last = library.mod_file({pf, releases.back()});
  const go::Requirement* home = last.requirement(bridge.path);
  return last.text().find("// Deprecated:") != std::string_view::npos && home != nullptr &&
         !go::is_older(bridge.version, home->module.version);
}

}  // namespace loam::upgrade::bridge

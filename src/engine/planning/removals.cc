#include "engine/planning/removals.h"

#include <fmt/core.h>

#include <algorithm>

namespace loam::engine {
namespace {

address::ModulePath removed_module(const Site& site, const config::Removed& block) {
  address::ModulePath path = site.config->path;
  for (const address::ModuleStep& step : block.from.module.steps) path.calls.push_back(step.call);
  return path;
}

}  // namespace

Removal find_removal(const Program& program, const address::ConfigResource& address) {
  const std::vector<std::string>& calls = address.module.calls;
  Removal best;
  std::size_t best_depth = 0;
  const Site* site = &program.root();
  for (std::size_t level = 0; site; ++level) {
    for (const config::Removed& block : site->config->module->removed) {
      const std::vector<std::string> named = removed_module(*site, block).calls;
      const bool covers = block.from.resource
                              ? named == calls && *block.from.resource == address.resource
                              : named.size() <= calls.size() &&
                                    std::equal(named.begin(), named.end(), calls.begin());
      const std::size_t depth = named.size() + (block.from.resource ? 1 : 0);
      if (covers && depth > best_depth) {
        best = {site, &block};
        best_depth = depth;
      }
    }
    site =
        level < calls.size() ? program.find_site(site->config->path.child(calls[level])) : nullptr;
  }
  return best;
}

void check_removals(const Program& program, Diagnostics& diagnostics) {
  for (const Site& site : program.sites) {
    for (const config::Removed& block : site.config->module->removed) {
      const address::ModulePath path = removed_module(site, block);
      const std::optional<address::Resource>& resource = block.from.resource;
      if (resource ? !program.find_resource({path, *resource}) : !program.find_site(path)) continue;
      diagnostics
          .error("removed-still-declared"_code, resource ? "Removed resource block still exists"
                                                         : "Removed module block still exists")
          .at(block.range)
          .because(fmt::format("The configuration still declares {}.", block.from.text()))
          .fix("Delete one of the two blocks.");
    }
  }
}

}  // namespace loam::engine

#include "engine/planning/stored_providers.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/strings.h"

namespace loam::engine {
namespace {

using Stranded = std::map<address::ProviderConfig, std::vector<std::string>>;

std::string as_shell_word(const std::string& text) {
  return text.find_first_of("[\"") == std::string::npos ? text : shell_quote(text);
}

/// The configurations of a provider, as `state rebind` takes them.
std::vector<std::string> rebinding_choices(const Program& program,
                                           const address::Provider& provider) {
  const config::Config& root = *program.root().config;
  const std::string name = root.local_name_of(provider);
  std::vector<std::string> choices{root.provider_named(name) == provider
                                       ? name
                                       : address::ProviderConfig{.provider = provider}.text()};
  for (const Site& site : program.sites) {
    const address::ModulePath& path = site.config->path;
    for (const auto& [label, block] : site.config->module->providers) {
      const bool offered = path.is_root() ? !block.alias.empty() : !block.body->empty();
      if (block.provider != provider || !offered) continue;
      choices.push_back(fmt::format("{}{}{}{}", path.text(), path.is_root() ? "" : ".", label,
                                    block.for_each != nullptr ? "[\"KEY\"]" : ""));
    }
  }
  return choices;
}

void report_stranded(const Program& program, const address::ProviderConfig& gone,
                     std::vector<std::string> users, Diagnostics& diagnostics) {
  std::string cause = fmt::format(
      "{} {} {}, which the configuration does not have. Another block may point at another "
      "account or region, so Loam does not choose one.",
      join(users, ", "), users.size() == 1 ? "needs" : "need", gone.text());
  std::ranges::transform(users, users.begin(), as_shell_word);
  const std::string operands = join(users, " ");
  std::string commands;
  for (const std::string& choice : rebinding_choices(program, gone.provider)) {
    commands += fmt::format("\n  loam state rebind {} {}", operands, as_shell_word(choice));
  }
  diagnostics.error("provider-configuration-missing"_code, "Provider configuration not present")
      .because(std::move(cause))
      .fix(fmt::format("Put that provider block back until the objects are destroyed. Or, if "
                       "another configuration reaches the same objects, bind them to it:\n{}\n\n"
                       "Or forget them, and leave them as they are:\n\n  loam state rm {}",
                       commands, operands));
}

}  // namespace

void settle_stored_providers(const Program& program, state::State& state,
                             Diagnostics& diagnostics) {
  Stranded stranded;
  Stranded taken_over;
  for (auto& [address, resource] : state.resources) {
    const bool replaceable = program.gone_providers.contains(resource.provider);
    if (!replaceable && program.stored_providers.contains(resource.provider)) continue;
    if (program.find_resource(address.config())) continue;
    (replaceable ? taken_over : stranded)[resource.provider].push_back(address.text());
    if (!replaceable) continue;
    resource.provider = {.provider = resource.provider.provider};
    for (auto& [key, instance] : resource.instances) instance.provider_key = {};
  }
  for (const auto& [gone, users] : stranded) report_stranded(program, gone, users, diagnostics);
  for (const auto& [gone, users] : taken_over) {
    diagnostics.warning("provider-configuration-replaced"_code, "A provider block is gone")
        .because(fmt::format("The configuration no longer has {}. That provider has no settings, "
                             "so its default configuration serves {} just as well.",
                             gone.text(), join(users, ", ")));
  }
}

}  // namespace loam::engine

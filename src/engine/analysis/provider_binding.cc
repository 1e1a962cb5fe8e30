#include "engine/analysis/provider_binding.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/strings.h"

namespace loam::engine {
namespace {

Diagnostic& report_missing(const std::string& user, const address::ProviderConfig& wanted,
                           Diagnostics& diagnostics) {
  return diagnostics
      .error("provider-configuration-missing"_code, "Provider configuration not present")
      .because(
          fmt::format("{} needs {}, which the configuration does not have.", user, wanted.text()));
}

class ProviderBinder {
 public:
  ProviderBinder(Program& program, SchemaSource& schemas, Loading loading)
      : program_(program), schemas_(schemas), loading_(loading) {}

  void bind_configuration() {
    const std::size_t declared = program_.nodes.size();
    for (NodeId id = 0; id < declared; ++id) {
      Node& node = program_.nodes[id];
      if (const config::Provider* provider = node.declaration->provider) {
        node.provider_config = {node.site->config->path, provider->provider, provider->alias};
      }
      if (node.declaration->resource) bind_resource(node);
    }
    for (Site& site : program_.sites) {
      for (const Declaration& declaration : site.facts->declarations) {
        bind_functions(site, declaration.needs);
        for (const auto& [name, argument] : declaration.arguments) {
          bind_functions(site, argument.needs);
        }
      }
    }
    // Otherwise what uses a missing configuration has said so.
    if (schemas_.diagnostics.has_errors()) return;
    for (const Site& site : program_.sites) {
      if (site.parent) check_passed(site);
    }
  }

  /// A move may yet take an object away from its block, or to one, so all are bound that can be.
  void bind_state(const state::State& state) {
    for (const auto& [address, resource] : state.resources) {
      const address::ProviderConfig& stored = resource.provider;
      if (program_.stored_providers.contains(stored)) continue;
      const bool has_block = program_.find_resource(address.config()) != nullptr;
      if (has_block && !schemas_.loaded.contains(stored.provider)) continue;
      const Site* site = program_.find_site(stored.module);
      std::optional<ProviderBinding> binding =
          site ? resolve(*site, stored.provider, stored.alias, {.inherit = false}) : std::nullopt;
      if (!binding) binding = stand_in(stored);
      if (!binding) continue;
      program_.stored_providers[stored] = binding->node;
      const provider::ProviderSchema* schema = schemas_.get(stored.provider);
      if (schema && !has_block && !schema->find(address.resource.mode, address.resource.type)) {
        schemas_.doubted.insert(stored.provider);
      }
    }
  }

 private:
  struct Search {
    bool inherit = true;  // A default configuration may come from the calling module.
    bool imply = true;    // The root module has an empty default configuration of any provider.
  };

  /// Only where a provider has no settings is one configuration known to be as good as another.
  std::optional<ProviderBinding> stand_in(const address::ProviderConfig& gone) {
    const provider::ProviderSchema* schema = schemas_.get(gone.provider);
    if (schema == nullptr || !schema->settings().block->type.attributes().empty()) {
      return std::nullopt;
    }
    const std::optional<ProviderBinding> binding = resolve(program_.root(), gone.provider, "", {});
    program_.stored_providers[{.provider = gone.provider}] = binding->node;
    program_.gone_providers.insert(gone);
    return binding;
  }

  void bind_resource(Node& node) {
    const config::Resource& resource = *node.declaration->resource;
    const config::ProviderReference& reference = resource.provider_reference;
    const auto binding = resolve(*node.site, resource.provider, reference.alias, {});
    if (!binding) {
      report_missing(node.name(), {node.site->config->path, resource.provider, reference.alias},
                     schemas_.diagnostics)
          .fix(fmt::format("Add a provider block with alias = {} or pass one to the module, or "
                           "correct the reference at {}.",
                           quote(reference.alias), resource.range.place()));
      return;
    }
    node.provider = reference.key ? ProviderBinding{binding->node, reference.key} : *binding;
  }

  void check_passed(const Site& site) {
    const config::Config& caller = *site.parent->config;
    for (const auto& [in_child, in_parent] : site.call->call->providers) {
      const address::Provider provider = caller.provider_named(in_parent.name);
      if (in_parent.alias.empty() || resolve(*site.parent, provider, in_parent.alias, {})) continue;
      report_missing(site.config->path.text(), {caller.path, provider, in_parent.alias},
                     schemas_.diagnostics)
          .fix(fmt::format("Add a provider block with alias = {}, or correct the reference at {}.",
                           quote(in_parent.alias), in_parent.range.place()));
    }
  }

  /// A function runs in a configured process only where a block configures one.
  void bind_functions(Site& site, const Needs& needs) {
    for (const hcl::FunctionUse& use : needs.provider_functions) {
      const auto name = split_function_name(use.name);
      if (!name) continue;
      const auto& required = site.config->module->required_providers;
      const auto requirement = required.find(name->provider);
      if (requirement == required.end()) {
        schemas_.diagnostics.error("unknown-function-provider"_code, "Unknown function provider")
            .at(use.range)
            .because(fmt::format("This module does not require a provider called {}.",
                                 quote(name->provider)))
            .fix("Add it to required_providers in the terraform block.");
        continue;
      }
      const address::Provider& provider = requirement->second.provider;
      const std::string alias(name->alias);
      schemas_.get(provider);
      if (const auto binding = resolve(site, provider, alias, {.imply = false})) {
        site.function_providers.emplace(name->prefix, binding->node);
      } else if (!alias.empty()) {
        report_missing(use.name, {site.config->path, provider, alias}, schemas_.diagnostics)
            .at(use.range)
            .fix("Correct the alias, or leave it out.");
      }
    }
  }

  static const Declaration* find_block(const Site& site, const address::Provider& provider,
                                       const std::string& alias) {
    for (const auto& [name, block] : site.config->module->providers) {
      if (block.provider == provider && block.alias == alias) {
        return site.facts->find("provider." + name);
      }
    }
    return nullptr;
  }

  static bool expects_alias(const Site& site, const address::Provider& provider,
                            const std::string& alias) {
    return std::ranges::any_of(site.config->module->required_providers, [&](const auto& entry) {
      return entry.second.provider == provider &&
             std::ranges::count(entry.second.configuration_aliases, alias) != 0;
    });
  }

  static const config::PassedProvider* find_passed(const Site& site,
                                                   const address::Provider& provider,
                                                   const std::string& alias) {
    if (!site.call) return nullptr;
    for (const config::PassedProvider& passed : site.call->call->providers) {
      if (passed.in_child.alias == alias &&
          site.config->provider_named(passed.in_child.name) == provider) {
        return &passed;
      }
    }
    return nullptr;
  }

  std::optional<ProviderBinding> resolve(const Site& site, const address::Provider& provider,
                                         const std::string& alias, Search search) {
    const Declaration* block = find_block(site, provider, alias);
    const config::PassedProvider* passed = find_passed(site, provider, alias);
    // An empty block is only a placeholder for what the caller passes.
    if (passed && (!block || block->provider->body->empty())) {
      search.inherit = true;
      auto binding = resolve(*site.parent, provider, passed->in_parent.alias, search);
      if (binding && passed->in_parent.key) binding = {binding->node, passed->in_parent.key, &site};
      return binding;
    }
    if (block) return ProviderBinding{site.node_of(*block)};
    if (!alias.empty()) {
      const bool is_promised =
          loading_ == Loading::validating && !site.parent && expects_alias(site, provider, alias);
      return is_promised ? std::optional(implied(provider)) : std::nullopt;
    }
    if (!site.parent) return search.imply ? std::optional(implied(provider)) : std::nullopt;
    return search.inherit ? resolve(*site.parent, provider, alias, search) : std::nullopt;
  }

  ProviderBinding implied(const address::Provider& provider) {
    const auto [entry, is_new] = implied_.try_emplace(provider, program_.nodes.size());
    if (is_new) {
      program_.implied_providers.push_back(implied_provider(provider, schemas_));
      program_.nodes.push_back({.id = entry->second,
                                .site = &program_.root(),
                                .declaration = &program_.implied_providers.back(),
                                .provider_config = {.provider = provider}});
    }
    return {entry->second};
  }

  Program& program_;
  SchemaSource& schemas_;
  Loading loading_;
  std::map<address::Provider, NodeId> implied_;
};

}  // namespace

void bind_providers(Program& program, const state::State& state, SchemaSource& schemas,
                    Loading loading) {
  ProviderBinder binder(program, schemas, loading);
  binder.bind_configuration();
  binder.bind_state(state);
}

std::optional<ProviderFunctionName> split_function_name(std::string_view name) {
  // Each `::` splits off an empty part too.
  const std::vector<std::string_view> parts = split(name, ':');
  if ((parts.size() != 5 && parts.size() != 7) || parts[0] != "provider") return std::nullopt;
  return ProviderFunctionName{name.substr(0, name.size() - parts.back().size()), parts[2],
                              parts.size() == 7 ? parts[4] : std::string_view(), parts.back()};
}

}  // namespace loam::engine

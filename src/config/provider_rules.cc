#include <fmt/core.h>

#include <algorithm>

#include "base/strings.h"
#include "config/providers.h"
#include "config/reading.h"

namespace loam::config {
namespace {

const Provider* find_provider_block(const Module& module, std::string_view name) {
  const auto found = module.providers.find(name);
  return found == module.providers.end() ? nullptr : &found->second;
}

/// An empty block only says that the module expects a configuration from its caller.
bool has_settings(const Provider* block) {
  return block != nullptr && (!block->body->empty() || !block->version.empty());
}

bool is_passed(const ModuleCall& call, std::string_view name) {
  return std::ranges::any_of(
      call.providers, [&](const PassedProvider& passed) { return passed.in_child.text() == name; });
}

void warn_of_second_name(const Range& range, const RequiredProvider& first,
                         Diagnostics& diagnostics) {
  diagnostics.warning("provider-named-twice"_code, "Duplicate required provider")
      .at(range)
      .because(fmt::format("This module already knows {} as {}.", first.provider.short_text(),
                           quote(first.name)))
      .fix("Use that one name throughout the module.");
}

void check_local_names(const Module& module, Diagnostics& diagnostics) {
  std::map<address::Provider, const RequiredProvider*> declared;
  for (const auto& [name, required] : module.required_providers) {
    const auto [first, is_new] = declared.try_emplace(required.provider, &required);
    if (!is_new) warn_of_second_name(required.range, *first->second, diagnostics);
  }
  for (const auto& [address, resource] : module.resources) {
    const ProviderReference& reference = resource.provider_reference;
    if (reference.range || module.required_providers.contains(reference.name)) continue;
    check_provider_name(ascii_lower(reference.name), resource.range, diagnostics);
    if (const auto other = declared.find(resource.provider); other != declared.end()) {
      warn_of_second_name(resource.range, *other->second, diagnostics);
    }
  }
}

void report_instance_key(const ProviderReference& reference, std::string_view user, bool needed,
                         Diagnostics& diagnostics) {
  diagnostics
      .error("provider-instance-key"_code, fmt::format("Invalid {} provider configuration", user))
      .at(reference.range)
      .because(fmt::format(fmt::runtime(needed ? "{} has for_each, and this picks no instance."
                                               : "{} has no instances to pick from here."),
                           reference.text()))
      .fix(needed ? fmt::format("Add a key, such as {}[each.key].", reference.text())
                  : "Remove the key.");
}

/// `user` is "resource" or "module", and `for_each` is that block's.
void check_provider_use(const Module& module, const ProviderReference& reference,
                        std::string_view user, const Expression* for_each,
                        Diagnostics& diagnostics) {
  if (!reference.range) return;
  const Provider* block = find_provider_block(module, reference.text());
  const bool repeated = block != nullptr && block->for_each != nullptr;
  if (repeated != (reference.key != nullptr)) {
    report_instance_key(reference, user, repeated, diagnostics);
  }
  if (!repeated || for_each == nullptr) return;
  hcl::Uses uses;
  hcl::collect_uses(*for_each, uses);
  const Range range = hcl::range_of(*for_each);
  if (uses.traversals.empty() || range.text() != hcl::range_of(*block->for_each).text()) return;
  diagnostics
      .warning("provider-for-each-shared"_code,
               fmt::format("Provider configuration for_each matches {}", user))
      .at(range)
      .because(
          "A provider instance is needed to destroy its objects, but taking a key out of this "
          "collection would remove both at once.")
      .fix("Give this block a collection from which a key can be taken first.");
}

/// The argument of the nearest call above that rules out provider blocks with settings.
Range repeating_argument(const Config& config) {
  for (const Config* at = &config; at->call != nullptr; at = at->parent) {
    const auto& [count, for_each, enabled] = at->call->repetition;
    for (const Expression* expression : {count, for_each, enabled}) {
      if (expression != nullptr) return hcl::range_of(*expression);
    }
    if (!at->call->depends_on.empty()) return at->call->depends_on.front()->range();
  }
  return {};
}

void warn_of_undefined(const ProviderReference& reference, const Config& config,
                       Diagnostics& diagnostics) {
  diagnostics.warning("undeclared-passed-provider"_code, "Reference to undefined provider")
      .at(reference.range)
      .because(fmt::format("{} does not declare {}, so it is taken to be {}.",
                           config.path.is_root() ? "The root module" : config.path.text(),
                           reference.text(), config.provider_named(reference.name).short_text()))
      .fix("Add it to that module's required_providers block.");
}

/// Default configurations that a module hands to the modules that it calls.
void check_handed_on(const Config& config, Diagnostics& diagnostics) {
  const Module& module = *config.module;
  for (const auto& [name, call] : module.calls) {
    for (const auto& [in_child, in_parent] : call.providers) {
      if (!in_parent.alias.empty() || has_settings(find_provider_block(module, in_parent.name))) {
        continue;
      }
      if (!module.required_providers.contains(in_parent.name)) {
        warn_of_undefined(in_parent, config, diagnostics);
      } else if (config.call != nullptr && !is_passed(*config.call, in_parent.name)) {
        diagnostics
            .warning("inherited-provider-passed"_code, "Missing required provider configuration")
            .at(config.call->range)
            .because(fmt::format("{} passes {} on, but is not given it explicitly.",
                                 config.path.text(), in_parent.name))
            .fix("Add it to the providers argument of this block.");
      }
    }
  }
}

void check_child_blocks(const Config& config, Diagnostics& diagnostics) {
  bool configures = false;
  for (const auto& [name, block] : config.module->providers) {
    if (has_settings(&block)) {
      configures = true;
      continue;
    }
    diagnostics.warning("empty-provider-block"_code, "Redundant empty provider block")
        .at(block.range)
        .because("An empty block is an outdated way to ask the caller for a configuration.")
        .fix("Declare the provider in required_providers, and any alias in configuration_aliases.");
  }
  const Range argument = configures ? repeating_argument(config) : Range();
  if (!argument) return;
  diagnostics
      .error("repeated-module-configures"_code,
             "Module is incompatible with count, for_each, enabled and depends_on")
      .at(argument)
      .because(fmt::format("{} has provider blocks of its own.", config.path.text()))
      .fix("Move those blocks to the root module, and pass them with the providers argument.");
}

void check_aliases_given(const Config& config, Diagnostics& diagnostics) {
  for (const auto& [name, required] : config.module->required_providers) {
    for (const std::string& alias : required.configuration_aliases) {
      const std::string wanted = ProviderReference{name, alias}.text();
      if (is_passed(*config.call, wanted) ||
          has_settings(find_provider_block(*config.module, wanted))) {
        continue;
      }
      diagnostics.error("alias-not-passed"_code, "Missing required provider configuration")
          .at(config.call->range)
          .because(fmt::format("The module lists {} in its configuration_aliases.", wanted))
          .fix(fmt::format("Pass one to it: providers = {{ {} = ... }}.", wanted));
    }
  }
}

void check_received(const Config& config, const PassedProvider& passed, Diagnostics& diagnostics) {
  const auto& [in_child, in_parent] = passed;
  const Provider* block = find_provider_block(*config.module, in_child.text());
  const auto required = config.module->required_providers.find(in_child.name);
  const bool declared =
      required != config.module->required_providers.end() &&
      (in_child.alias.empty() ||
       std::ranges::count(required->second.configuration_aliases, in_child.alias));
  if (has_settings(block)) {
    diagnostics.error("provider-already-configured"_code, "Cannot override provider configuration")
        .at(in_child.range)
        .because(fmt::format("The module configures {} itself, at {}.", in_child.text(),
                             block->range.place()))
        .fix("Remove that provider block, or do not pass this provider.");
  } else if (block == nullptr && !declared) {
    warn_of_undefined(in_child, config, diagnostics);
  }
  const address::Provider wanted = config.provider_named(in_child.name);
  const address::Provider given = config.parent->provider_named(in_parent.name);
  if (wanted == given) return;
  diagnostics.error("provider-mismatch"_code, "Provider type mismatch")
      .at(in_child.range)
      .because(fmt::format("In the module {} is {}, but here {} is {}.", in_child.name,
                           wanted.short_text(), in_parent.name, given.short_text()))
      .fix("Give both the same source in required_providers, or pass another configuration.");
}

}  // namespace

void check_own_providers(const Module& module, Diagnostics& diagnostics) {
  check_local_names(module, diagnostics);
  for (const auto& [address, resource] : module.resources) {
    check_provider_use(module, resource.provider_reference, "resource",
                       resource.repetition.for_each, diagnostics);
  }
  for (const auto& [name, call] : module.calls) {
    for (const auto& [in_child, in_parent] : call.providers) {
      if (in_child.key != nullptr) report_instance_key(in_child, "module", false, diagnostics);
      check_provider_use(module, in_parent, "module", call.repetition.for_each, diagnostics);
    }
  }
}

void check_passed_providers(const Config& config, Diagnostics& diagnostics) {
  check_handed_on(config, diagnostics);
  if (config.call == nullptr) return;
  check_child_blocks(config, diagnostics);
  check_aliases_given(config, diagnostics);
  for (const PassedProvider& passed : config.call->providers) {
    check_received(config, passed, diagnostics);
  }
}

}  // namespace loam::config

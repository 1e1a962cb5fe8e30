#include "render/json/provider_configs.h"

#include "config/requirements.h"
#include "render/json/expressions.h"
#include "render/json/parts.h"

namespace loam::render {
namespace {

std::string local_key(const config::Config& module, const std::string& name) {
  return module.path.is_root() ? name : module.path.text() + ":" + name;
}

}  // namespace

ProviderConfigs::ProviderConfigs(const config::Config& root, bool descend) {
  add_module(root);
  if (descend) add_children(root);
}

void ProviderConfigs::add_module(const config::Config& module) {
  const config::Requirements requirements = config::module_requirements(*module.module);
  const auto entry_for = [&](const std::string& name, const address::Provider& provider) {
    const auto required = requirements.find(provider);
    return Entry{name, provider, module.path.text(),
                 required == requirements.end() ? "" : required->second.constraints.text()};
  };
  const auto inherit = [&](Entry entry) {
    entry.origin = origin_in(module.parent, entry.name, entry.provider);
    const std::string key = local_key(module, entry.name);
    entries_.try_emplace(key, std::move(entry));
  };
  const auto imply = [&](const address::Provider& provider) {
    inherit({provider.type, provider, module.path.text()});
  };

  for (const auto& [name, block] : module.module->providers) {
    Entry& entry = entries_[local_key(module, name)] = entry_for(block.name, block.provider);
    entry.block = &block;
  }
  for (const auto& [name, required] : module.module->required_providers) {
    for (const std::string& alias : required.configuration_aliases) {
      entries_.try_emplace(local_key(module, config::ProviderReference{name, alias}.text()),
                           entry_for(name, required.provider));
    }
    inherit(entry_for(name, required.provider));
  }
  for (const auto& entry : requirements) imply(entry.first);
  for (const config::Import& import : module.module->imports) {
    if (!requirements.contains(import.provider)) imply(import.provider);
  }
}

void ProviderConfigs::add_children(const config::Config& module) {
  for (const auto& entry : module.children) {
    const config::Config& child = *entry.second;
    for (const config::PassedProvider& passed : child.call->providers) {
      const address::Provider provider = child.provider_named(passed.in_child.name);
      entries_[local_key(child, passed.in_child.text())] = {
          .name = passed.in_child.text(),
          .provider = provider,
          .module = child.path.text(),
          .origin = origin_in(&module, passed.in_parent.text(), provider)};
    }
    add_module(child);
    add_children(child);
  }
}

std::string ProviderConfigs::origin_in(const config::Config* parent, const std::string& name,
                                       const address::Provider& provider) const {
  if (parent == nullptr) return {};
  const auto found = entries_.find(local_key(*parent, name));
  if (found == entries_.end() || found->second.provider != provider) return {};
  return found->second.origin.empty() ? found->first : found->second.origin;
}

std::string ProviderConfigs::key_for(const config::Config& module, const std::string& name) const {
  const std::string key = local_key(module, name);
  const auto found = entries_.find(key);
  return found == entries_.end() || found->second.origin.empty() ? key : found->second.origin;
}

void ProviderConfigs::write(JsonWriter& out, const plan::Schemas* schemas) const {
  if (entries_.empty()) return;
  out.key("provider_config").begin_object();
  for (const auto& [key, entry] : entries_) {
    if (!entry.origin.empty()) continue;
    out.key(key).begin_object().key("name").string(entry.name);
    out.key("full_name").string(entry.provider.text());
    if (entry.block != nullptr) write_unless_empty(out, "alias", entry.block->alias);
    write_unless_empty(out, "version_constraint", entry.constraint);
    write_unless_empty(out, "module_address", entry.module);
    if (entry.block != nullptr && schemas != nullptr) {
      const auto schema = schemas->providers.find(entry.provider);
      if (schema != schemas->providers.end() && schema->second) {
        write_unless_blank(out, "expressions",
                           body_json(*entry.block->body, *schema->second.block));
      }
    }
    out.end_object();
  }
  out.end_object();
}

}  // namespace loam::render

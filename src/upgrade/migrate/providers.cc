#include <fmt/core.h>

#include <algorithm>

#include "base/file.h"
#include "base/os/files.h"
#include "base/strings.h"
#include "config/module_source.h"
#include "install/identity.h"
#include "install/naming.h"
#include "project/requirement_edit.h"
#include "state/format.h"
#include "state/legacy.h"
#include "upgrade/migrate/passes.h"

namespace loam::upgrade {
namespace {

std::string literal_argument(const Document& document, const Item& block, std::string_view name) {
  const Item* argument = block.argument(name);
  return argument != nullptr ? document.plain_string(argument->value).value_or("") : "";
}

std::vector<std::pair<Span, Span>> passed_providers(const Document& document, const Item& call) {
  const Item* providers = call.argument("providers");
  if (providers == nullptr) return {};
  return pairs_of(document, providers->value);
}

/// The providers that a root module's own lock file and local state show it to have run with.
std::set<address::Provider> providers_on_record(const std::string& folder) {
  std::set<address::Provider> providers;
  Diagnostics ignored;
  for (const auto& [provider, entry] : lockfile::load(folder, ignored)) providers.insert(provider);
  auto stored = read_file_if_present(folder + "/terraform.tfstate");
  if (const auto state = state::read_state(std::move(stored).value_or(""), "", ignored)) {
    for (const auto& [place, resource] : state->resources) {
      if (!state::is_legacy(resource.provider.provider))
        providers.insert(resource.provider.provider);
    }
  }
  return providers;
}

/// Empty unless the record shows that the name's default meaning is the one in use.
std::string confirmed_source(const std::string& name, const std::set<address::Provider>& record) {
  bool confirmed = false;
  for (const address::Provider& provider : record) {
    if (provider.type != name) continue;
    const bool usual =
        provider.host == address::default_registry || provider.host == install::terraform_registry;
    if (provider.owner != "hashicorp" || !usual) return "";
    confirmed = true;
  }
  return confirmed ? "hashicorp/" + name : "";
}

void add_json_providers(const SourceEdit& file, Names& used) {
  Diagnostics ignored;
  const config::Config alone = read_as_today({file}, ignored);
  for (const auto& [name, mention] : install::names_in(alone)) used.insert(name);
}

/// Takes out of a module's blocks what belongs in `required_providers`.
class RequirementCollector {
 public:
  explicit RequirementCollector(OldModule& module)
      : module_(module), only_called_(!module.callers.empty() && !looks_like_root(module)) {}

  /// Adds the names that the module has to `used`.
  project::WantedEntries collect(Names& used) && {
    module_.edit([&](const SourceEdit& file, Document& document) {
      for (const Item& block : document.items()) {
        if (file.is_override() && block.is("provider", 1)) overridden_.insert(block.labels[0]);
      }
    });
    module_.edit([&](const SourceEdit& file, Document& document) {
      for (const Item& block : document.items()) {
        if (block.is("provider", 1)) provider_block(file, document, block);
        if (is_resource(block)) resource_block(document, block);
        if (block.is("module", 1)) call_block(document, block);
      }
      for (const Item* block : project::requirement_blocks(document)) {
        requirement_block(file, document, *block);
      }
    });
    used_.erase("terraform");
    used.merge(used_);
    wanted_.erase("terraform");
    return std::move(wanted_);
  }

 private:
  void use(std::string_view name) { used_.emplace(name); }

  void resource_block(const Document& document, const Item& block) {
    const Item* provider = block.argument("provider");
    use(provider != nullptr ? document.text(provider->value.first)
                            : split(block.labels[0], '_').front());
  }

  void call_block(const Document& document, const Item& block) {
    for (const auto& [in_child, in_parent] : passed_providers(document, block)) {
      if (document.kind(in_parent.first) != TokenKind::name) continue;
      use(document.text(in_parent.first));
      wanted_.try_emplace(std::string(document.text(in_parent.first)));
    }
  }

  /// 0.12 allowed several, but today a module has one.
  void requirement_block(const SourceEdit& file, Document& document, const Item& block) {
    const auto is_version = [&](const Item& entry) {
      return document.plain_string(entry.value).has_value();
    };
    const bool extra = !file.is_override() && std::exchange(has_requirements_, true);
    const bool merged = extra && !file.shared && std::ranges::all_of(block.items, is_version);
    for (const Item& entry : block.items) {
      use(entry.name);
      project::WantedEntry& wanted = wanted_[entry.name];
      if (merged) wanted.versions.push_back(*document.plain_string(entry.value));
    }
    if (merged) document.remove(block);
  }

  void provider_block(const SourceEdit& file, Document& document, const Item& block) {
    const std::string& name = block.labels[0];
    use(name);
    // Such a block counts elsewhere too, or gives way to another.
    if (file.shared || overridden_.contains(name)) return;
    const Item* version = block.argument("version");
    const std::string constraint = literal_argument(document, block, "version");
    if (version != nullptr && constraint.empty()) return;
    if (version != nullptr) wanted_[name].versions.push_back(constraint);

    const std::string alias = literal_argument(document, block, "alias");
    if (is_proxy(block, alias.empty() ? name : name + '.' + alias)) {
      project::WantedEntry& wanted = wanted_[name];
      if (!alias.empty()) wanted.aliases.insert(alias);
      document.remove(block);
    } else if (version != nullptr && block.items.size() == 1 &&
               document.comments(block.value).empty()) {
      document.replace(block.value, "{}");
    } else if (version != nullptr) {
      document.remove(*version);
    }
  }

  /// An empty block that nothing is passed for is a configuration of its own, with no settings.
  [[nodiscard]] bool is_proxy(const Item& block, const std::string& name) const {
    return only_called_ && is_empty_provider_block(block) &&
           std::ranges::all_of(module_.callers,
                               [&](const Names& passed) { return passed.contains(name); });
  }

  OldModule& module_;
  bool only_called_;
  bool has_requirements_ = false;
  Names overridden_;
  Names used_;
  project::WantedEntries wanted_;
};

}  // namespace

bool is_empty_provider_block(const Item& block) {
  return block.is("provider", 1) && std::ranges::all_of(block.items, [](const Item& item) {
           return item.name == "alias" || item.name == "version";
         });
}

bool looks_like_root(OldModule& module) {
  bool root = !module.variable_files.empty();
  for (const char* sign : {"/terraform.tfstate", "/terraform.tfstate.d", "/terragrunt.hcl"}) {
    root = root || file_kind(module.folder + sign) != FileKind::missing;
  }
  module.edit([&](const SourceEdit&, Document& document) {
    for (const Item& block : document.items()) {
      root = root || (block.is("terraform") &&
                      std::ranges::count(block.items, "backend", &Item::name) != 0);
    }
  });
  return root;
}

void link_callers(std::vector<OldModule>& modules, std::vector<Note>& notes) {
  std::map<std::string, OldModule*> by_folder;
  for (OldModule& module : modules) by_folder[module.folder] = &module;
  for (OldModule& module : modules) {
    module.edit([&](const SourceEdit& file, Document& document) {
      for (const Item& call : document.items()) {
        const std::string source = literal_argument(document, call, "source");
        if (!call.is("module", 1) ||
            config::module_source_kind(source) != config::SourceKind::local) {
          continue;
        }
        const auto child = by_folder.find(os::real_path(resolve_path(module.folder, source)));
        if (child == by_folder.end()) {
          notes.push_back({file.name, 0,
                           fmt::format("It calls {}, which is not among these folders. Migrate "
                                       "both in one run.",
                                       source)});
          continue;
        }
        Names& passed = child->second->callers.emplace_back();
        for (const auto& [in_child, in_parent] : passed_providers(document, call)) {
          passed.insert(
              document.plain_string(in_child).value_or(std::string(document.text(in_child))));
        }
      }
    });
  }
}

void mend_providers(OldModule& module, const Sources& sources) {
  if (module.files.empty() || project::has_json_requirements(module.files)) return;
  Names used;
  for (const SourceEdit& file : module.files) {
    if (file.is_json()) add_json_providers(file, used);
  }
  project::WantedEntries wanted = RequirementCollector(module).collect(used);
  const std::set<address::Provider> record = providers_on_record(module.folder);
  for (const std::string& name : used) {
    const auto given = sources.find(name);
    std::string source = given != sources.end() ? given->second : confirmed_source(name, record);
    if (!source.empty()) wanted[name].source = std::move(source);
  }
  project::add_requirements(module.files, wanted);
}

}  // namespace loam::upgrade

#include "codegen/sdk/providers.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/os/files.h"
#include "base/strings.h"
#include "base/thread.h"
#include "builtin/provider.h"
#include "codegen/model/names.h"
#include "codegen/model/units.h"
#include "codegen/program/emitted.h"

namespace loam::codegen {
namespace {

/// What the program last wrote may be just what a new SDK is needed to repair.
class HandWrittenFiles final : public config::DiskFiles {
 public:
  using DiskFiles::DiskFiles;

  [[nodiscard]] std::optional<std::vector<std::string>> list(
      const std::string& directory) const override {
    auto names = DiskFiles::list(directory);
    if (names) std::erase(*names, emitted_file);
    return names;
  }
};

/// A source that names no host has none until a whole tree is loaded.
bool means_provider(const address::Provider& written, const address::Provider& locked) {
  return written.type == locked.type && written.owner == locked.owner &&
         (written.host.empty() || written.host == locked.host);
}

/// The patterns of `only`, and which of them have matched.
class Selection {
 public:
  explicit Selection(const SdkSettings& sdk) : sdk_(sdk) {}

  /// `names` are the ways to spell one thing.
  bool takes(const std::vector<std::string>& names) {
    if (sdk_.only.empty()) return true;
    bool taken = false;
    for (const std::string& name : names) {
      known_.push_back(name);
      for (const std::string& pattern : sdk_.only) {
        if (!os::matches_pattern(pattern, name)) continue;
        matched_.insert(pattern);
        taken = true;
      }
    }
    return taken;
  }

  bool check(Diagnostics& diagnostics) const {
    bool all_matched = true;
    for (const std::string& pattern : sdk_.only) {
      if (matched_.contains(pattern)) continue;
      all_matched = false;
      diagnostics.error("sdk-pattern-unmatched"_code, "No such type")
          .at(sdk_.range)
          .because(
              fmt::format("{} matches no locked provider and none of their types.", quote(pattern)))
          .fix(did_you_mean(pattern, known_,
                            "Remove it, or require its provider and run loam init."));
    }
    return all_matched;
  }

 private:
  const SdkSettings& sdk_;
  Words matched_;
  std::vector<std::string> known_;
};

std::vector<hcl::Function> documented_functions(const provider::ProviderSchema& schema) {
  std::vector<hcl::Function> functions = schema.functions();
  for (hcl::Function& function : functions) {
    if (function.description.empty()) function.description = schema.function_summary(function.name);
  }
  return functions;
}

/// Empty if nothing of the provider is selected.
std::vector<Unit> selected_units(const std::string& name, const provider::ProviderSchema& schema,
                                 Selection& selection) {
  using Mode = address::Mode;
  const bool whole = selection.takes({name});
  std::vector<address::Resource> types;
  for (const auto& [mode, prefix] : {std::pair(Mode::managed, "resource."),
                                     {Mode::data, "data."},
                                     {Mode::ephemeral, "ephemeral."}}) {
    std::vector<std::string> names = schema.types(mode);
    std::ranges::sort(names);
    for (const std::string& type : names) {
      if (selection.takes({type, prefix + type}) || whole) types.push_back({mode, type});
    }
  }
  if (types.empty() && !whole) return {};
  std::vector<Unit> units(types.size());
  parallel_for(types.size(), [&](std::size_t i) {
    const address::Resource& each = types[i];
    units[i] = resource_unit(each.mode, each.type, *schema.find(each.mode, each.type).block, name);
  });
  units.push_back(provider_unit(name, *schema.settings().block));
  if (const auto functions = documented_functions(schema); !functions.empty()) {
    units.push_back(functions_unit(name, functions));
  }
  return units;
}

}  // namespace

std::unique_ptr<LockedProviders> LockedProviders::load(project::Project& project,
                                                       Diagnostics& diagnostics) {
  const std::size_t errors = diagnostics.error_count();
  const HandWrittenFiles files(project.module_directory());
  const config::Loader loader(files, project.early_context(), diagnostics);
  const install::CliConfig* settings = project.cli_config(diagnostics);
  const lockfile::Locks* locks = project.locks(diagnostics);
  if (settings == nullptr || locks == nullptr || diagnostics.error_count() != errors)
    return nullptr;

  auto loaded = std::make_unique<LockedProviders>();
  loaded->name_providers(loader.root(), *locks);
  config::Requirements requirements;
  for (const auto& [provider, entry] : *locks) requirements.try_emplace(provider);
  for (const auto& [name, required] : loader.root().required_providers) {
    if (std::ranges::count(loaded->entries_, name, &Entry::name) != 0) continue;
    diagnostics.error("sdk-provider-not-locked"_code, "Missing required provider")
        .at(required.range)
        .because(fmt::format("The lock file has no version of {} to generate from.", quote(name)))
        .fix("Run \"loam init\", with -program=false if the program uses the provider already.");
  }
  loaded->installed_ = install::find_installed_providers(
      {project.layout(), *settings, *locks, requirements}, diagnostics);
  if (diagnostics.error_count() != errors) return nullptr;

  provider::PluginOptions options{.cache_directory = settings->cache_directory,
                                  .working_directory = project.options().directory,
                                  .environment = project.options().environment,
                                  .log = project.options().provider_log};
  for (const auto& [provider, found] : loaded->installed_) {
    options.plugins[provider] = {found.executable, found.package_hash, found.version};
  }
  loaded->plugins_ = provider::make_plugin_factory(std::move(options));
  return loaded;
}

void LockedProviders::name_providers(const config::Module& root, const lockfile::Locks& locks) {
  std::vector<Entry> all{{.provider = address::Provider::builtin()}};
  for (const auto& [provider, lock] : locks) all.push_back({"", provider, lock.version.text()});
  Words taken;
  for (const auto& [name, required] : root.required_providers) {
    const auto found =
        std::ranges::find_if(all, [&written = required.provider](const Entry& entry) {
          return means_provider(written, entry.provider);
        });
    taken.insert(name);
    if (found != all.end()) entries_.push_back({name, found->provider, found->version, true});
  }
  for (Entry& entry : all) {
    if (std::ranges::count(entries_, entry.provider, &Entry::provider) != 0) continue;
    entry.name = entry.provider.type;
    if (taken.contains(entry.name)) entry.name = entry.provider.owner + "-" + entry.name;
    while (!taken.insert(entry.name).second) entry.name += "-2";
    entry.declared = entry.provider.is_builtin();
    entries_.push_back(entry);
  }
  std::ranges::sort(entries_, {}, &Entry::name);
}

provider::ProviderSchemaPtr LockedProviders::schema(const Entry& entry, Diagnostics& diagnostics) {
  return entry.provider.is_builtin() ? builtin::provider_schema()
                                     : plugins_->schema(entry.provider, diagnostics);
}

std::optional<std::vector<ProviderPackage>> LockedProviders::packages(const SdkSettings& sdk,
                                                                      Diagnostics& diagnostics) {
  Selection selection(sdk);
  std::vector<ProviderPackage> made;
  for (const Entry& entry : entries_) {
    const provider::ProviderSchemaPtr found = schema(entry, diagnostics);
    if (!found) return std::nullopt;
    std::vector<Unit> units = selected_units(entry.name, *found, selection);
    if (units.empty()) continue;
    made.push_back({entry.name, entry.provider.text(), entry.version, std::move(units)});
  }
  if (!selection.check(diagnostics)) return std::nullopt;
  return made;
}

schema::Schema LockedProviders::declared_schema(const address::Provider& provider,
                                                const address::Resource& resource,
                                                Diagnostics& diagnostics) {
  for (const Entry& entry : entries_) {
    if (!entry.declared || !means_provider(provider, entry.provider)) continue;
    if (const auto found = schema(entry, diagnostics))
      return found->find(resource.mode, resource.type);
  }
  return {};
}

}  // namespace loam::codegen

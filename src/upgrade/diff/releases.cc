#include "upgrade/diff/releases.h"

#include <fmt/core.h>

#include <set>

#include "base/scratch_folder.h"
#include "base/strings.h"
#include "install/installer.h"
#include "install/naming.h"
#include "install/package.h"
#include "provider/plugin_factory.h"
#include "upgrade/diff/places.h"

namespace loam::upgrade {

std::optional<Version> read_release(std::string_view text, Diagnostics& diagnostics) {
  auto version = Version::parse(text.substr(text.starts_with('v') ? 1 : 0));
  if (version) return *std::move(version);
  diagnostics.error("invalid-release"_code, "Invalid provider version")
      .because(fmt::format("{} is no version.", quote(text)))
      .fix("Name one release, such as 2.5.3.");
  return std::nullopt;
}

std::optional<address::Provider> provider_meant(const std::string& name, const config::Config& root,
                                                Diagnostics& diagnostics) {
  if (root.module->required_providers.contains(name)) return root.provider_named(name);
  std::set<address::Provider> found;
  for (const auto& [provider, requirement] : config::provider_requirements(root)) {
    if (provider.type == name || provider.owner + "/" + provider.type == name)
      found.insert(provider);
  }
  for (const config::Config* place : install::distinct_modules(root)) {
    if (place->module->required_providers.contains(name)) found.insert(place->provider_named(name));
  }
  if (found.size() == 1) return *found.begin();
  auto parsed = address::Provider::parse(name, root.default_host);
  if (found.empty() && parsed) return *std::move(parsed);
  diagnostics.error("unclear-provider-name"_code, "Invalid provider argument")
      .because(found.empty() ? fmt::format("{} names no provider.", quote(name))
                             : fmt::format("{} could be {} or {}.", quote(name),
                                           found.begin()->text(), found.rbegin()->text()))
      .fix("Give its whole source, such as registry.opentofu.org/hashicorp/aws.");
  return std::nullopt;
}

std::optional<install::CliConfig> provider_sources(project::Project& project,
                                                   Diagnostics& diagnostics) {
  const install::CliConfig* settings = project.cli_config(diagnostics);
  if (settings == nullptr) return std::nullopt;
  const std::vector<std::string> folders = install::recall_plugin_directories(project.layout());
  return folders.empty() ? *settings : install::only_from(folders, *settings);
}

provider::ProviderSchemaPtr schema_of_release(project::Project& project,
                                              const address::Provider& provider,
                                              const lockfile::Entry& lock,
                                              Diagnostics& diagnostics) {
  std::optional<install::CliConfig> sources = provider_sources(project, diagnostics);
  if (!sources) return nullptr;
  // It is the release that is asked about, not a build that stands in for it.
  sources->dev_overrides.clear();
  Environment environment = project.options().environment;
  environment.variables.erase("TF_REATTACH_PROVIDERS");

  const ScratchFolder scratch(environment, "upgrade");
  const install::Layout layout{project.layout().directory, scratch.path()};
  const install::PackageId id{provider, lock.version, std::string(install::this_platform)};
  if (const std::string installed = install::unpacked_path(project.layout().providers(), id);
      file_kind(installed) == FileKind::directory) {
    install::replace_with_link(install::unpacked_path(layout.providers(), id), installed);
  }
  const config::Requirements requirements{
      {provider,
       {.constraints = *VersionConstraints::parse(lock.version.text()), .declared = true}}};
  const std::size_t errors = diagnostics.error_count();
  const lockfile::Locks locks = install::install_providers({.layout = layout,
                                                            .cli_config = *sources,
                                                            .hosts = *project.hosts(diagnostics),
                                                            .requirements = requirements,
                                                            .locks = {{provider, lock}},
                                                            .report = [](const std::string&) {}},
                                                           diagnostics);
  if (diagnostics.error_count() != errors) return nullptr;
  const install::InstalledProviders installed =
      install::find_installed_providers({layout, *sources, locks, requirements}, diagnostics);
  if (diagnostics.error_count() != errors) return nullptr;
  const install::InstalledProvider& found = installed.at(provider);
  return provider::make_plugin_factory(
             {.plugins = {{provider, {found.executable, found.package_hash, found.version}}},
              .cache_directory = sources->cache_directory,
              .working_directory = layout.directory,
              .environment = std::move(environment),
              .log = project.options().provider_log})
      ->schema(provider, diagnostics);
}

std::optional<SchemaDiff> diff_releases(project::Project& project, const std::string& name,
                                        const Version& from, const Version& to,
                                        Diagnostics& diagnostics) {
  const config::Config* tree = project.config(nullptr, diagnostics);
  const lockfile::Locks* locks = project.locks(diagnostics);
  if (tree == nullptr || locks == nullptr) return std::nullopt;
  const std::optional<address::Provider> provider = provider_meant(name, *tree, diagnostics);
  if (!provider) return std::nullopt;
  const auto schema_at = [&](const Version& version) {
    const auto lock = locks->find(*provider);
    const bool is_locked = lock != locks->end() && lock->second.version == version;
    return schema_of_release(project, *provider,
                             is_locked ? lock->second : lockfile::Entry{version}, diagnostics);
  };
  const provider::ProviderSchemaPtr before = schema_at(from);
  const provider::ProviderSchemaPtr after = before ? schema_at(to) : nullptr;
  if (!after) return std::nullopt;
  SchemaDiff diff{*provider, from, to, compare_schemas(*before, *after)};
  find_places(diff, *tree, project.options().directory);
  return diff;
}

}  // namespace loam::upgrade

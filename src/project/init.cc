#include "project/init.h"

#include <fmt/core.h>

#include <algorithm>

#include "install/identity.h"
#include "install/installer.h"
#include "install/modules/fetcher.h"
#include "install/modules/installer.h"
#include "project/providers.h"
#include "project/sources.h"

namespace loam::project {
namespace {

/// Nothing after an error.
std::optional<install::modules::Fetcher> module_fetcher(Project& project, bool refresh,
                                                        Diagnostics& diagnostics) {
  const install::Hosts* hosts = project.hosts(diagnostics);
  if (hosts == nullptr) return std::nullopt;
  return std::make_optional<install::modules::Fetcher>(
      *hosts, project.layout(), project.cli_config(diagnostics)->cache_directory, refresh);
}

/// The current workspace's state; empty if there is none. Nothing after an error.
std::optional<state::State> initialize_backend(Project& project, InitOptions& options,
                                               const Progress& progress, Diagnostics& diagnostics) {
  if (!options.with_backend) {
    // A backend that was set up earlier still says which providers the state needs.
    Diagnostics ignored;
    const auto session = project.open_state({}, ignored);
    return session ? session->state() : state::State();
  }
  progress.heading("Initializing the backend...");
  if (project.encryption(diagnostics) == nullptr) return std::nullopt;
  options.backend.lock = project.options().lock;
  options.backend.report = progress.line;
  const auto declared = project.backend_declaration();
  const auto selection = backend::initialize(project.site(), declared ? &*declared : nullptr,
                                             options.backend, diagnostics);
  if (!selection) return std::nullopt;
  const auto session = backend::Session::open(*selection, {}, diagnostics);
  return session ? std::optional(session->state()) : std::nullopt;
}

void update_lock_file(const Project& project, const lockfile::Locks& before,
                      const lockfile::Locks& after, bool readonly, const Progress& progress,
                      Diagnostics& diagnostics) {
  if (lockfile::same_selections(before, after)) return;
  if (!readonly) {
    lockfile::save(project.layout().directory, after);
    progress.line(
        fmt::format("\nLoam has {} {}. Keep it in version control, so that every\n"
                    "checkout runs the same providers.",
                    before.empty() ? "created" : "updated", lockfile::file_name));
    return;
  }
  const auto provider_of = &lockfile::Locks::value_type::first;
  if (std::ranges::equal(before, after, {}, provider_of, provider_of)) {
    diagnostics.warning("readonly-lock-file-stale"_code, "Provider lock file not updated")
        .because("The installed packages have checksums that the lock file lacks.")
        .fix("Run loam init without -lockfile=readonly, and commit the lock file.");
  } else {
    diagnostics.error("readonly-lock-file"_code, "Provider dependency changes detected")
        .because("Other providers are required than the lock file has, and it is read-only.")
        .fix("Run loam init without -lockfile=readonly, and commit the lock file.");
  }
}

install::CliConfig with_plugin_directories(const install::Layout& layout,
                                           const InitOptions& options,
                                           const install::CliConfig& settings) {
  if (!options.plugin_directories.empty()) {
    install::remember_plugin_directories(layout, options.plugin_directories);
  }
  const std::vector<std::string> folders = install::recall_plugin_directories(layout);
  return folders.empty() ? settings : install::only_from(folders, settings);
}

install::Existence find_existence(Project& project, const InitOptions& options,
                                  const address::Provider& provider, Diagnostics& diagnostics) {
  const install::Hosts* hosts = project.hosts(diagnostics);
  if (hosts == nullptr) return {};
  const install::CliConfig& settings = *project.cli_config(diagnostics);
  if (settings.dev_overrides.contains(provider) ||
      unmanaged_providers(project.options().environment, diagnostics).contains(provider)) {
    return {install::Existence::Answer::exists};
  }
  const install::Layout& layout = project.layout();
  return install::provider_exists(with_plugin_directories(layout, options, settings), *hosts,
                                  layout.directory, provider);
}

void initialize_providers(Project& project, const config::Config& tree, state::State& state,
                          const InitOptions& options, const Progress& progress,
                          Diagnostics& diagnostics) {
  const install::CliConfig* settings = project.cli_config(diagnostics);
  const lockfile::Locks* locks = project.locks(diagnostics);
  auto unmanaged = unmanaged_providers(project.options().environment, diagnostics);
  if (diagnostics.has_errors()) return;

  const install::Layout& layout = project.layout();
  const install::CliConfig sources = with_plugin_directories(layout, options, *settings);

  install::adopt_providers(state, tree, diagnostics);
  config::Requirements requirements = project.requirements();
  install::add_state_requirements(state, requirements);

  progress.heading("Initializing provider plugins...");
  const lockfile::Locks chosen = install::install_providers(
      {layout, sources, *project.hosts(diagnostics), requirements, *locks, options.upgrade,
       state.provider_versions, std::move(unmanaged), progress.line, progress.transfer},
      diagnostics);
  if (diagnostics.has_errors()) return;
  update_lock_file(project, *locks, chosen, options.readonly_lock_file, progress, diagnostics);
}

}  // namespace

const config::Config* install_modules(Project& project, bool upgrade, const state::State* state,
                                      const Progress& progress, Diagnostics& diagnostics) {
  const auto fetcher = module_fetcher(project, upgrade, diagnostics);
  if (!fetcher) return nullptr;
  install::modules::Installer installer(project.layout(), *fetcher, upgrade, progress.line);
  const config::Config* tree = project.config(
      std::bind_front(&install::modules::Installer::locate, &installer), state, diagnostics);
  installer.save();
  return tree;
}

void initialize(Project& project, InitOptions options, const Progress& progress,
                Diagnostics& diagnostics) {
  if (options.upgrade && options.readonly_lock_file) {
    diagnostics.error("upgrade-with-readonly"_code, "Conflicting init options")
        .because("-upgrade changes the lock file, which -lockfile=readonly forbids.")
        .fix("Leave out one of them.");
    return;
  }
  if (!options.from_module.empty()) {
    if (const auto fetcher = module_fetcher(project, options.upgrade, diagnostics)) {
      install::modules::copy_module(project.layout(), *fetcher, options.from_module, diagnostics);
    }
    if (diagnostics.has_errors()) return;
  }
  const config::Module* root = project.root_module(diagnostics);
  if (root == nullptr || (root->files.empty() && !options.even_if_empty)) return;

  std::optional<state::State> state = initialize_backend(project, options, progress, diagnostics);
  if (!state) return;
  project.choose_sources_with([&](const config::Config& tree) {
    const auto exists = [&](const address::Provider& provider) {
      return find_existence(project, options, provider, diagnostics);
    };
    return settle_sources(project, tree, {*state, options.fix, exists, progress.line}, diagnostics);
  });
  if (options.with_modules && !root->calls.empty()) progress.heading("Initializing modules...");
  const config::Config* tree =
      options.with_modules
          ? install_modules(project, options.upgrade, &*state, progress, diagnostics)
          : project.config(&*state, diagnostics);
  if (tree != nullptr) initialize_providers(project, *tree, *state, options, progress, diagnostics);
}

}  // namespace loam::project

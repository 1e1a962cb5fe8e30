#include "project/project.h"

#include "base/file.h"
#include "install/identity.h"
#include "install/inference.h"
#include "install/modules/manifest.h"
#include "project/parallelism.h"
#include "project/providers.h"

namespace loam::project {
namespace {

/// Calls `load` the first time, and keeps its result unless that added an error.
template <typename Part, typename Load>
auto* load_once(Part& part, Diagnostics& diagnostics, const Load& load) {
  if (!std::exchange(part.tried, true)) {
    const std::size_t errors = diagnostics.error_count();
    auto value = load();
    if (diagnostics.error_count() == errors) part.value = std::move(value);
  }
  return part.value.get();
}

install::Layout layout_of(const Options& options) {
  const std::string chosen = options.environment.get("TF_DATA_DIR");
  return {options.directory,
          resolve_path(options.directory, chosen.empty() ? ".terraform" : chosen)};
}

/// Stands apart from the project's own `Hosts`, as providers' threads call it too, and an interrupt
/// must not keep a state from being stored.
backend::ServiceFinder service_finder(const Options& options) {
  return [environment = options.environment, start = options.start_directory](
             const std::string& host, std::string_view name, const std::string& token) {
    Diagnostics reported_elsewhere;
    const install::Hosts hosts(install::load_cli_config(environment, start, reported_elsewhere),
                               environment);
    return token.empty() ? hosts.service(host, name) : hosts.services(host).find(name, token);
  };
}

config::InferredSources planned_sources(const plan::Origin& origin) {
  const auto record = origin.files.find(std::string(install::sources_in_plan));
  return record == origin.files.end() ? config::InferredSources()
                                      : install::read_sources(record->second);
}

}  // namespace

Project::Project(Options options, const Cancellation& cancellation)
    : options_(std::move(options)),
      cancellation_(cancellation),
      layout_(layout_of(options_)),
      variables_(options_),
      files_(std::make_unique<config::DiskFiles>(module_directory())) {
  options_.lock.cancellation = &cancellation_;
}

Project::Project(Options options, const Cancellation& cancellation, const plan::Plan& saved)
    : Project(std::move(options), cancellation) {
  saved_ = &saved;
  files_ = std::make_unique<config::SnapshotFiles>(saved.origin.files);
}

Project::~Project() = default;

const std::string& Project::module_directory() const {
  return options_.module_directory.empty() ? options_.directory : options_.module_directory;
}

backend::Site Project::site() const {
  return {layout_.directory,
          layout_.data_directory,
          options_.environment,
          &cancellation_,
          service_finder(options_),
          encryption_.value ? encryption_.value->state : encryption::Cipher()};
}

std::string Project::workspace() const {
  return saved_ != nullptr ? saved_->origin.workspace : backend::current_workspace(site());
}

const install::CliConfig* Project::cli_config(Diagnostics& diagnostics) {
  return load_once(cli_config_, diagnostics, [&] {
    return std::make_unique<install::CliConfig>(
        install::load_cli_config(options_.environment, options_.start_directory, diagnostics));
  });
}

const install::Hosts* Project::hosts(Diagnostics& diagnostics) {
  const install::CliConfig* settings = cli_config(diagnostics);
  if (settings == nullptr) return nullptr;
  return load_once(hosts_, diagnostics, [&] {
    return std::make_unique<install::Hosts>(*settings, options_.environment, &cancellation_);
  });
}

const lockfile::Locks* Project::locks(Diagnostics& diagnostics) {
  return load_once(locks_, diagnostics, [&] {
    return std::make_unique<lockfile::Locks>(lockfile::load(options_.directory, diagnostics));
  });
}

config::EarlyContext Project::early_context() {
  auto root_variable = [this](const config::Variable& variable,
                              Diagnostics& diagnostics) -> std::optional<config::Input> {
    if (saved_ != nullptr) {
      const auto planned = saved_->variables.find(variable.name);
      if (planned != saved_->variables.end()) {
        // The marks of a concealed plan are for showing it, and would spoil a module's source.
        return config::Input{planned->second.deep_unmarked(), config::Input::Origin::plan};
      }
    }
    return variables_.find(variable, RootVariables::Missing::ask, diagnostics);
  };
  return {module_directory(), options_.start_directory, options_.environment.get("HOME"),
          workspace(), root_variable};
}

const config::Module* Project::root_module(Diagnostics& diagnostics) {
  const config::Loader* loader = load_once(loader_, diagnostics, [&] {
    auto made = std::make_unique<config::Loader>(*files_, early_context(), diagnostics);
    encryption::check_blocks(made->root().encryption, diagnostics);
    return made;
  });
  return loader == nullptr ? nullptr : &loader->root();
}

const config::Config* Project::config(const state::State* state, Diagnostics& diagnostics) {
  if (config_.tried) return config_.value.get();
  const std::size_t errors = diagnostics.error_count();
  const config::Locator locate = saved_ != nullptr
                                     ? config::locate_in(saved_->origin.module_directories)
                                     : install::modules::locate_installed(layout_, diagnostics);
  return diagnostics.error_count() == errors ? config(locate, state, diagnostics) : nullptr;
}

const config::Config* Project::config(const config::Locator& locate, const state::State* state,
                                      Diagnostics& diagnostics) {
  if (root_module(diagnostics) == nullptr) return nullptr;
  const auto choose_host = [&](const std::set<address::Provider>& spelled_out) {
    if (saved_ != nullptr) return saved_->origin.default_host;
    const lockfile::Locks* locked = locks(diagnostics);
    return install::default_host(locked != nullptr ? *locked : lockfile::Locks(), state,
                                 spelled_out);
  };
  const auto choose_sources = [&](const config::Config& root) -> config::InferredSources {
    if (choose_sources_) return choose_sources_(root);
    if (saved_ != nullptr) return planned_sources(saved_->origin);
    const lockfile::Locks* locked = locks(diagnostics);
    if (locked == nullptr) return {};
    return install::still_holding(install::recall_sources(layout_), root, *locked);
  };
  return load_once(config_, diagnostics, [&] {
    const std::size_t errors = diagnostics.error_count();
    auto tree = loader_.value->load_tree(locate, choose_host, diagnostics, choose_sources);
    if (companion_ != nullptr && diagnostics.error_count() == errors) {
      companion_->load(*tree, locate, diagnostics);
    }
    return tree;
  });
}

config::Requirements Project::requirements() const {
  config::Requirements all = config::provider_requirements(*config_.value);
  if (companion_ != nullptr) companion_->add_requirements(all);
  return all;
}

const encryption::Encryption* Project::encryption(Diagnostics& diagnostics) {
  return load_once(encryption_, diagnostics, [&] {
    std::optional<encryption::Encryption> loaded;
    if (const config::Module* root = root_module(diagnostics)) {
      loaded = encryption::load(root->encryption, loader_.value->backend_scope(),
                                options_.directory, options_.environment, diagnostics);
    }
    return loaded ? std::make_unique<encryption::Encryption>(*std::move(loaded)) : nullptr;
  });
}

void Project::adopt_encryption(Project& earlier) {
  const encryption::Encryption* loaded = earlier.encryption_.value.get();
  if (loaded != nullptr && loaded->state.is_configured())
    encryption_ = std::move(earlier.encryption_);
}

std::optional<backend::Declaration> Project::backend_declaration() const {
  if (!loader_.value || !loader_.value->root().backend) return std::nullopt;
  const config::Backend& block = *loader_.value->root().backend;
  return backend::Declaration{block.type, block.body, block.range, &loader_.value->backend_scope()};
}

const backend::Selection* Project::backend(Diagnostics& diagnostics) {
  if (encryption(diagnostics) == nullptr) return nullptr;
  return load_once(backend_, diagnostics, [&] {
    std::optional<backend::Selection> selection;
    if (saved_ != nullptr) {
      const plan::Origin& origin = saved_->origin;
      selection =
          backend::select_saved_backend(site(), origin.backend_type, origin.backend_settings,
                                        origin.workspace, options_.state, diagnostics);
    } else {
      const auto declared = backend_declaration();
      selection = backend::select_backend(site(), declared ? &*declared : nullptr, options_.state,
                                          diagnostics);
    }
    return selection ? std::make_unique<backend::Selection>(*std::move(selection)) : nullptr;
  });
}

std::unique_ptr<backend::Session> Project::open_state(backend::SessionOptions options,
                                                      Diagnostics& diagnostics) {
  const backend::Selection* selection = backend(diagnostics);
  if (selection == nullptr) return nullptr;
  options.lock = options_.lock;
  return backend::Session::open(*selection, std::move(options), diagnostics);
}

std::unique_ptr<Providers> Project::find_providers(const state::State* state,
                                                   install::Purpose purpose,
                                                   Diagnostics& diagnostics) {
  const std::size_t errors = diagnostics.error_count();
  const config::Config* tree = config(state, diagnostics);
  const install::CliConfig* settings = cli_config(diagnostics);
  const lockfile::Locks* locked = locks(diagnostics);
  if (tree == nullptr || settings == nullptr || locked == nullptr) return nullptr;

  config::Requirements requirements = this->requirements();
  if (state != nullptr) install::add_state_requirements(*state, requirements);
  provider::PluginOptions plugins{.cache_directory = settings->cache_directory,
                                  .working_directory = options_.directory,
                                  .environment = options_.environment,
                                  .log = options_.provider_log};
  const install::ProviderQuery query{
      layout_,      *settings, *locked,
      requirements, purpose,   unmanaged_providers(options_.environment, diagnostics)};
  if (diagnostics.error_count() != errors) return nullptr;
  installed_ = install::find_installed_providers(query, diagnostics);
  for (const auto& [provider, found] : installed_) {
    plugins.plugins[provider] = {found.executable, found.package_hash, found.version};
  }
  if (diagnostics.error_count() != errors) return nullptr;

  auto read_state = [this](const builtin::RemoteStateRequest& request, Diagnostics& problems) {
    backend::Site other = site();
    if (encryption_.value) other.cipher = encryption_.value->for_remote_state(request.address);
    return backend::read_remote_state(other, request.backend, request.settings, request.workspace,
                                      problems);
  };
  return std::make_unique<Providers>(std::move(plugins), std::move(read_state));
}

provider::Factory* Project::providers(const state::State* state, install::Purpose purpose,
                                      Diagnostics& diagnostics) {
  if (!std::exchange(providers_.tried, true)) {
    std::unique_ptr<Providers> found = find_providers(state, purpose, diagnostics);
    const std::lock_guard lock(providers_mutex_);
    providers_.value = std::move(found);
  }
  return providers_.value.get();
}

std::optional<engine::Context> Project::context(state::State* state, install::Purpose purpose,
                                                event::Sink& events, Diagnostics& diagnostics) {
  const config::Config* tree = config(state, diagnostics);
  if (tree == nullptr) return std::nullopt;
  if (state != nullptr) install::adopt_providers(*state, *tree, diagnostics);
  provider::Factory* factory = providers(state, purpose, diagnostics);
  if (factory == nullptr) return std::nullopt;
  const std::size_t errors = diagnostics.error_count();
  auto limits = resolve_parallelism(options_.provider_parallelism, *tree, state, diagnostics);
  if (diagnostics.error_count() != errors) return std::nullopt;
  return engine::Context{*tree,
                         *factory,
                         events,
                         cancellation_,
                         options_.environment,
                         module_directory(),
                         options_.start_directory,
                         workspace(),
                         options_.parallelism,
                         nullptr,
                         std::move(limits),
                         options_.strict_providers,
                         options_.timings};
}

std::optional<Run> Project::open_run(backend::SessionOptions options, event::Sink& events,
                                     Diagnostics& diagnostics) {
  const lockfile::Locks* locked = locks(diagnostics);
  if (locked == nullptr) return std::nullopt;
  for (const auto& [provider, entry] : *locked) {
    options.provider_versions[provider] = entry.version.text();
  }
  if (options.access != backend::Access::read) {
    const backend::Selection* selection = backend(diagnostics);
    if (selection == nullptr || !backend::check_runs_locally(*selection, diagnostics))
      return std::nullopt;
  }
  std::unique_ptr<backend::Session> session = open_state(std::move(options), diagnostics);
  if (!session) return std::nullopt;
  state::State state = session->state();
  std::optional<engine::Context> ready =
      context(&state, install::Purpose::run, events, diagnostics);
  if (!ready) return std::nullopt;
  return Run{std::move(session), std::move(state), *std::move(ready)};
}

void Project::close_providers() {
  const std::lock_guard lock(providers_mutex_);
  providers_.value.reset();
}

void Project::kill_providers() {
  const std::lock_guard lock(providers_mutex_);
  if (providers_.value) providers_.value->kill_all();
}

}  // namespace loam::project

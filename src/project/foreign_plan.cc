#include "project/foreign_plan.h"

#include <fmt/core.h>

#include <set>

#include "base/scratch_folder.h"
#include "base/strings.h"
#include "builtin/provider.h"
#include "plan/foreign.h"
#include "project/plan_providers.h"
#include "project/saved_plan.h"
#include "project/schemas.h"
#include "provider/plugin_factory.h"
#include "provider/plugin_schema.h"
#include "provider/schema_store.h"

namespace loam::project {
namespace {

using provider::ProviderSchemas;

/// The hash of a package, not its name, finds its schema: so one that came from another registry
/// serves too.
provider::ProviderSchemaPtr stored_schema(const provider::SchemaStore& store,
                                          const lockfile::Entry& entry) {
  for (const std::string& hash : entry.hashes) {
    if (auto image = store.load_for_any_environment(hash)) {
      return std::make_shared<provider::PluginSchema>(*std::move(image));
    }
  }
  return nullptr;
}

void add_installed_schemas(Project& project, const lockfile::Locks& locks, ProviderSchemas& schemas,
                           Diagnostics& diagnostics) {
  const Options& options = project.options();
  const ScratchFolder scratch(options.environment, "show");
  const install::Layout layout{options.directory, scratch.path()};
  install::CliConfig settings = *project.cli_config(diagnostics);
  settings.dev_overrides.clear();
  const auto installed =
      install_locked(project, layout, settings, locks, [](const std::string&) {}, diagnostics);
  if (!installed) return;
  provider::PluginOptions plugins{.cache_directory = settings.cache_directory,
                                  .working_directory = scratch.path(),
                                  .environment = options.environment,
                                  .log = options.provider_log};
  const config::Requirements none;
  for (const auto& [provider, found] :
       install::find_installed_providers({layout, settings, *installed, none}, diagnostics)) {
    plugins.plugins[provider] = {found.executable, found.package_hash, found.version};
  }
  if (diagnostics.has_errors()) return;
  const auto factory = provider::make_plugin_factory(std::move(plugins));
  for (const auto& [provider, entry] : locks) {
    if (auto schema = factory->schema(provider, diagnostics)) schemas[provider] = std::move(schema);
  }
}

ProviderSchemas find_schemas(Project& project, const lockfile::Locks& locks, SchemaSearch search,
                             Diagnostics& diagnostics) {
  const install::CliConfig* settings = project.cli_config(diagnostics);
  if (settings == nullptr) return {};
  const provider::SchemaStore store(settings->cache_directory, project.options().environment);
  ProviderSchemas schemas{{address::Provider::builtin(), builtin::provider_schema()}};
  lockfile::Locks lacking;
  for (const auto& [provider, entry] : locks) {
    if (auto schema = stored_schema(store, entry)) {
      schemas[provider] = std::move(schema);
    } else {
      lacking[provider] = entry;
    }
  }
  if (search == SchemaSearch::install && !lacking.empty()) {
    add_installed_schemas(project, lacking, schemas, diagnostics);
  }
  return schemas;
}

/// Adds the types of the plan's objects. Gives the providers of changes that have no schema.
std::set<address::Provider> add_object_schemas(const plan::Plan& plan,
                                               const ProviderSchemas& providers,
                                               plan::Schemas& schemas) {
  const auto add = [&](const address::Provider& provider, const address::Resource& resource) {
    const auto found = providers.find(provider);
    if (found == providers.end()) return false;
    schemas.resources[{provider, resource.mode, resource.type}] =
        found->second->find(resource.mode, resource.type);
    return true;
  };
  for (const auto& [address, stored] : plan.prior_state.resources) {
    add(stored.provider.provider, address.resource);
  }
  std::set<address::Provider> lacking;
  for (const auto* changes : {&plan.changes, &plan.drift}) {
    for (const plan::Change& change : *changes) {
      const address::Provider& provider = change.provider.provider;
      if (!add(provider, change.address.resource)) lacking.insert(provider);
    }
  }
  return lacking;
}

void warn_of_lacking_schemas(const plan::ForeignPlan& foreign, const std::string& name,
                             const std::set<address::Provider>& lacking,
                             const lockfile::Locks& locks, Diagnostics& diagnostics) {
  std::vector<std::string> lines;
  for (const address::Provider& provider : lacking) {
    const auto lock = locks.find(provider);
    lines.push_back(fmt::format(
        "{} {}", provider.text(),
        lock != locks.end() ? lock->second.version.text() : "(not locked by the plan)"));
  }
  diagnostics.warning("plan-values-withheld"_code, "Values are not shown")
      .because(fmt::format("{} saved {}, so it holds no schemas, and only they tell which values "
                           "are secret. Loam needs those of these providers:\n  - {}",
                           foreign.maker, quote(name), join(lines, "\n  - ")))
      .fix("If you trust the plan, add -install, which fetches and runs the providers it locks.");
}

}  // namespace

std::optional<plan::Plan> load_foreign_plan(Project& project, std::string_view bytes,
                                            const std::string& name, SchemaSearch search,
                                            Diagnostics& diagnostics) {
  std::optional<plan::ForeignPlan> foreign = plan::read_foreign_plan(bytes, name, diagnostics);
  if (!foreign) return std::nullopt;
  const lockfile::Locks locks = planned_locks(foreign->outline, diagnostics);
  if (diagnostics.has_errors()) return std::nullopt;
  const ProviderSchemas providers = find_schemas(project, locks, search, diagnostics);
  if (diagnostics.has_errors()) return std::nullopt;

  plan::Schemas schemas;
  if (const auto lacking = add_object_schemas(foreign->outline, providers, schemas);
      !lacking.empty()) {
    warn_of_lacking_schemas(*foreign, name, lacking, locks, diagnostics);
    return std::move(foreign->outline);
  }
  std::optional<plan::Plan> plan =
      plan::with_values(*std::move(foreign), std::move(schemas), name, diagnostics);
  if (!plan) return std::nullopt;
  for (const auto& [provider, schema] : providers) {
    plan->schemas.providers[provider] = schema->settings();
  }
  Diagnostics unreadable;  // Whoever shows the configuration says so.
  const PlannedConfiguration configuration(project.options(), *plan, unreadable);
  if (const config::Config* tree = configuration.tree()) {
    add_block_schemas(*tree, providers, plan->schemas);
  }
  return plan;
}

}  // namespace loam::project

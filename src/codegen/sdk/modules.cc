#include "codegen/sdk/modules.h"

#include <fmt/core.h>

#include <optional>

#include "address/reference.h"
#include "base/file.h"
#include "base/strings.h"
#include "codegen/model/units.h"
#include "config/module_source.h"
#include "functions/library.h"
#include "install/modules/error.h"
#include "install/modules/fetcher.h"

namespace loam::codegen {
namespace {

/// Outputs declare no types, so they are evaluated with an unknown of the right type for each
/// variable and resource. Whatever else they use has no type yet.
class TypeScope final : public functions::FunctionScope {
 public:
  TypeScope(const functions::Library& library, const config::Module& module,
            LockedProviders& providers)
      : FunctionScope(library), module_(module), providers_(providers) {}

  [[nodiscard]] hcl::Resolved resolve(const hcl::Traversal& traversal,
                                      Diagnostics& diagnostics) const override {
    using Kind = address::Reference::Kind;
    const auto reference = address::read_reference(traversal, diagnostics);
    if (!reference) return {Value::unknown(), traversal.steps.size()};
    Type type;
    if (reference->kind == Kind::resource) type = resource_type(reference->resource, diagnostics);
    if (const auto found = module_.variables.find(reference->name);
        reference->kind == Kind::variable && found != module_.variables.end()) {
      type = found->second.constraint.type.without_optionals();
    }
    return {Value::unknown(type), reference->steps};
  }

 private:
  Type resource_type(const address::Resource& address, Diagnostics& diagnostics) const {
    const auto found = module_.resources.find(address);
    if (found == module_.resources.end()) return {};
    const config::Resource& resource = found->second;
    const std::string& name = resource.provider_reference.name;
    const auto required = module_.required_providers.find(name);
    const address::Provider provider =
        required != module_.required_providers.end() ? required->second.provider
        : name == "terraform"                        ? address::Provider::builtin()
                                                     : address::Provider{"", "hashicorp", name};
    const schema::Schema schema = providers_.declared_schema(provider, address, diagnostics);
    if (!schema) return {};
    if (resource.repetition.count != nullptr) return Type::list(schema.block->type);
    if (resource.repetition.for_each != nullptr) return Type::map(schema.block->type);
    return schema.block->type;
  }

  const config::Module& module_;
  LockedProviders& providers_;
};

Diagnostic& report_sdk_module(const ModuleSource& module, const SdkSettings& sdk,
                              std::string_view fault, Diagnostics& diagnostics) {
  return diagnostics.error("unusable-sdk-module"_code, "Unusable module")
      .at(sdk.range)
      .because(fmt::format("The source of {}, {}, {}.", quote(module.name),
                           quote(config::shown_module_source(module.source)), fault));
}

/// Empty after adding an error. A remote module's lasts only as long as `fetcher`, which is made
/// for the first of them.
std::string module_folder(project::Project& project, const ModuleSource& module,
                          const SdkSettings& sdk, std::optional<install::modules::Fetcher>& fetcher,
                          Diagnostics& diagnostics) {
  using config::SourceKind;
  const SourceKind kind = config::module_source_kind(module.source);
  if (kind == SourceKind::invalid || kind == SourceKind::absolute) {
    report_sdk_module(module, sdk, "is neither a relative path nor an address", diagnostics)
        .fix("Write it as in a module block, such as \"./modules/network\".");
    return {};
  }
  if (config::shown_module_source(module.source) != module.source) {
    report_sdk_module(module, sdk, "holds a credential, which the SDK would repeat", diagnostics)
        .fix("Give the credential in the environment or the CLI configuration.");
    return {};
  }
  if (kind == SourceKind::local) return resolve_path(project.module_directory(), module.source);
  const install::Hosts* hosts = project.hosts(diagnostics);
  if (hosts == nullptr) return {};
  if (!fetcher) {
    fetcher.emplace(*hosts, project.layout(), project.cli_config(diagnostics)->cache_directory,
                    false);
  }
  try {
    const install::modules::Fetched fetched = fetcher->fetch(
        config::normal_module_source(module.source, address::default_registry), module.version);
    return resolve_path(fetched.package.folder, fetched.subfolder);
  } catch (const std::runtime_error& failure) {
    install::modules::report_fetch_failure(failure, module.source, sdk.range, diagnostics);
    return {};
  }
}

}  // namespace

std::vector<Unit> module_units(project::Project& project, LockedProviders& providers,
                               const SdkSettings& sdk, Diagnostics& diagnostics) {
  std::vector<Unit> units;
  std::optional<install::modules::Fetcher> fetcher;
  for (const ModuleSource& source : sdk.modules) {
    const std::string folder = module_folder(project, source, sdk, fetcher, diagnostics);
    if (folder.empty()) continue;
    const config::DiskFiles files(folder);
    Diagnostics problems;
    const config::Loader loader(files, {.directory = folder, .start_directory = folder}, problems);
    const config::Module& module = loader.root();
    if (module.files.empty()) {
      report_sdk_module(source, sdk, "holds no configuration", diagnostics);
      continue;
    }
    for (Diagnostic& problem : problems) {
      problem.trace.push_back("In the module " + quote(source.source));
      if (problem.is_error()) diagnostics.add(std::move(problem));
    }
    const functions::Library library({.base_directory = folder, .pure = true});
    const TypeScope scope(library, module, providers);
    Unit& unit =
        units.emplace_back(module_unit(source.name, module, [&](const config::Output& output) {
          Diagnostics ignored;  // They show when the module is called.
          return output.expression == nullptr
                     ? Type()
                     : hcl::evaluate(*output.expression, scope, ignored).type();
        }));
    unit.source = source.source;
    unit.version = source.version;
  }
  return units;
}

}  // namespace loam::codegen

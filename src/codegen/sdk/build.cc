#include "codegen/sdk/build.h"

#include "base/file.h"
#include "base/paths.h"
#include "base/strings.h"
#include "base/version.h"
#include "codegen/model/units.h"
#include "codegen/sdk/modules.h"
#include "codegen/sdk/providers.h"
#include "functions/library.h"

namespace loam::codegen {
namespace {

Unit builtin_functions_unit() {
  const functions::Library library({});
  std::vector<hcl::Function> all;
  for (const hcl::Function* function : library.all()) all.push_back(*function);
  return functions_unit("", all);
}

/// Empty if the text has no `module` line.
std::string go_module_path(std::string_view go_mod) {
  constexpr std::string_view directive = "module";
  for (std::string_view line : split(go_mod, '\n')) {
    line = trim(line.substr(0, line.find("//")));
    if (line.starts_with(directive))
      return replace_all(trim(line.substr(directive.size())), "\"", "");
  }
  return {};
}

/// The SDK belongs to the nearest Go module around it, and is one of its own if there is none.
void choose_import_path(const BuiltSdk& sdk, Package& package) {
  for (std::string above = sdk.folder; above != "/";) {
    above = parent_path(above);
    const std::string path = resolve_path(above, "go.mod");
    if (file_kind(path) != FileKind::regular) continue;
    if (const std::string module = go_module_path(read_file(path)); !module.empty()) {
      package.import_path = module + "/" + relative_path(above, sdk.folder);
      return;
    }
  }
  // A copy of a root module may lack the go.mod that lay above the original.
  const bool was_in_module =
      sdk.earlier && !sdk.earlier->import_path.empty() && !sdk.earlier->files.contains("go.mod");
  package.import_path = was_in_module ? sdk.earlier->import_path : "loam.local/sdk";
  package.own_go_module = !was_in_module;
}

Manifest manifest_of(const BuiltSdk& sdk, const Package& package, const std::string& root) {
  Manifest manifest{.language = sdk.settings.language,
                    .generator = std::string(loam_version),
                    .root = relative_path(sdk.folder, root),
                    .import_path = package.import_path,
                    .only = sdk.settings.only,
                    .modules = sdk.settings.modules};
  for (const ProviderPackage& provider : package.providers) {
    if (!provider.version.empty()) manifest.providers[provider.source] = provider.version;
  }
  for (const auto& [path, text] : sdk.files) manifest.files[path] = file_digest(text);
  return manifest;
}

void compare_with_disk(BuiltSdk& sdk) {
  for (const auto& [name, text] : sdk.files) {
    const std::string path = sdk.folder + "/" + name;
    if (file_kind(path) != FileKind::regular || read_file(path) != text)
      sdk.differing.push_back(name);
  }
  if (!sdk.earlier) return;
  for (const auto& [name, recorded] : sdk.earlier->files) {
    if (!sdk.files.contains(name) && file_kind(sdk.folder + "/" + name) == FileKind::regular) {
      sdk.surplus.push_back(name);
    }
  }
}

std::optional<BuiltSdk> build_sdk(project::Project& project, LockedProviders& providers,
                                  const SdkSettings& settings, Diagnostics& diagnostics) {
  const std::size_t errors = diagnostics.error_count();
  const std::string& root = project.module_directory();
  BuiltSdk sdk{.settings = settings,
               .folder = resolve_path(root, settings.directory),
               .earlier = load_manifest(root, settings.directory, diagnostics)};
  Package package{.functions = builtin_functions_unit()};
  if (auto made = providers.packages(settings, diagnostics)) package.providers = *std::move(made);
  package.modules = module_units(project, providers, settings, diagnostics);
  if (diagnostics.error_count() != errors) return std::nullopt;

  if (settings.language == "go") choose_import_path(sdk, package);
  sdk.files = find_language(settings.language)->write(package);
  sdk.manifest = manifest_of(sdk, package, root);
  compare_with_disk(sdk);
  return sdk;
}

}  // namespace

bool BuiltSdk::is_current() const {
  if (!earlier || !differing.empty() || !surplus.empty()) return false;
  Manifest recorded = *earlier;
  recorded.generator = manifest.generator;
  return recorded == manifest;
}

std::optional<std::vector<BuiltSdk>> build_sdks(project::Project& project,
                                                const std::vector<SdkSettings>& sdks,
                                                Diagnostics& diagnostics) {
  std::vector<BuiltSdk> built;
  if (sdks.empty()) return built;
  const std::unique_ptr<LockedProviders> providers = LockedProviders::load(project, diagnostics);
  if (!providers) return std::nullopt;
  for (const SdkSettings& settings : sdks) {
    std::optional<BuiltSdk> sdk = build_sdk(project, *providers, settings, diagnostics);
    if (!sdk) return std::nullopt;
    built.push_back(*std::move(sdk));
  }
  if (!project.cancellation().requested()) return built;
  diagnostics.error("sdk-interrupted"_code, "Interrupted").because("No SDK was changed.");
  return std::nullopt;
}

}  // namespace loam::codegen

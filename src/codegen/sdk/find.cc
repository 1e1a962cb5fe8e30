#include "codegen/sdk/find.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/file.h"
#include "base/os/files.h"
#include "base/paths.h"
#include "codegen/sdk/manifest.h"

namespace loam::codegen {
namespace {

constexpr int manifest_search_depth = 3;

/// Nothing if `folder` holds no SDK of this root module.
std::optional<SdkSettings> recorded_sdk(const std::string& root, const std::string& folder,
                                        Diagnostics& diagnostics) {
  std::optional<Manifest> manifest = load_manifest(root, folder, diagnostics);
  if (!manifest || resolve_path(resolve_path(root, folder), manifest->root) != root) {
    return std::nullopt;
  }
  SdkSettings sdk{manifest->language, folder, manifest->only, manifest->modules};
  if (!normalize_sdk(sdk, root, diagnostics)) return std::nullopt;
  return sdk;
}

void search_manifests(const std::string& root, const std::string& folder, int depth,
                      std::vector<SdkSettings>& found, Diagnostics& diagnostics) {
  for (const DirectoryEntry& entry : list_directory(resolve_path(root, folder))) {
    const std::string inner = resolve_path(folder, entry.name);
    const std::string path = resolve_path(root, inner);
    if (entry.kind != FileKind::directory || entry.is_link || entry.name.starts_with('.') ||
        entry.name == "node_modules" || !os::is_readable(path) ||
        std::ranges::count(found, inner, &SdkSettings::directory) != 0) {
      continue;
    }
    if (auto sdk = recorded_sdk(root, inner, diagnostics)) {
      found.push_back(*std::move(sdk));
    } else if (depth > 1) {
      search_manifests(root, inner, depth - 1, found, diagnostics);
    }
  }
}

std::string free_sdk_directory(const std::string& root, const std::string& language,
                               const Settings& settings) {
  const std::string usual(default_sdk_directory);
  const bool is_taken = file_kind(resolve_path(root, usual)) != FileKind::missing ||
                        std::ranges::count(settings.sdks, usual, &SdkSettings::directory) != 0;
  return is_taken ? usual + "_" + language : usual;
}

void apply_request(const SdkSettings& request, SdkSettings& sdk, Diagnostics& diagnostics) {
  const bool differs = (!request.language.empty() && request.language != sdk.language) ||
                       (!request.only.empty() && request.only != sdk.only) ||
                       (!request.modules.empty() && request.modules != sdk.modules);
  if (differs && sdk.range) {
    diagnostics.error("sdk-flags-conflict"_code, "Options differ from loam.hcl")
        .at(sdk.range)
        .because("This block says what the SDK holds, and \"loam sdk check\" goes by it.")
        .fix("Change the block, or name another folder with -out.");
    return;
  }
  if (!request.language.empty()) sdk.language = request.language;
  if (!request.only.empty()) sdk.only = request.only;
  if (!request.modules.empty()) sdk.modules = request.modules;
}

}  // namespace

std::vector<SdkSettings> find_sdks(const std::string& root, const Settings& settings,
                                   Diagnostics& diagnostics) {
  std::vector<SdkSettings> found = settings.sdks;
  search_manifests(root, ".", manifest_search_depth, found, diagnostics);
  return found;
}

std::vector<SdkSettings> choose_sdks(const std::string& root, const Settings& settings,
                                     SdkSettings request, Diagnostics& diagnostics) {
  const std::size_t errors = diagnostics.error_count();
  std::ranges::sort(request.modules, {}, &ModuleSource::name);
  std::vector<SdkSettings> chosen = find_sdks(root, settings, diagnostics);
  if (!request.directory.empty()) {
    request.directory = relative_path(root, resolve_path(root, request.directory));
    std::erase_if(chosen, [&](auto& sdk) { return sdk.directory != request.directory; });
    if (chosen.empty() && diagnostics.error_count() == errors) {
      if (auto sdk = recorded_sdk(root, request.directory, diagnostics)) chosen.push_back(*sdk);
    }
  } else if (!request.language.empty()) {
    std::erase_if(chosen, [&](auto& sdk) { return sdk.language != request.language; });
  }
  if (diagnostics.error_count() != errors) return {};

  if (chosen.empty() && request.language.empty()) {
    diagnostics.error("no-sdk"_code, "No SDK")
        .because(request.directory.empty()
                     ? "loam.hcl names no SDK, and no folder below this one holds one."
                     : fmt::format("{} holds no SDK of this root module.", request.directory))
        .fix("Run \"loam sdk generate -language python\", or name typescript or go.");
  } else if (chosen.empty()) {
    if (request.directory.empty()) {
      request.directory = free_sdk_directory(root, request.language, settings);
    }
    chosen.push_back(request);
  }
  for (SdkSettings& sdk : chosen) {
    apply_request(request, sdk, diagnostics);
    static_cast<void>(normalize_sdk(sdk, root, diagnostics));
  }
  if (diagnostics.error_count() != errors) return {};
  return chosen;
}

}  // namespace loam::codegen

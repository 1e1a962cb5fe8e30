#include <fmt/core.h>

#include <functional>
#include <set>

#include "base/file.h"
#include "base/links.h"
#include "base/os/files.h"
#include "codegen/sdk/build.h"
#include "codegen/sdk/find.h"
#include "codegen/sdk/operations.h"

namespace loam::codegen {
namespace {

/// Why a path may not be written, or an empty string.
std::string_view obstacle_at(const BuiltSdk& sdk, const std::string& name) {
  if (resolve_beneath(sdk.folder, name) != name) return "lies behind a symbolic link";
  const FileKind kind = file_kind(sdk.folder + "/" + name);
  if (kind == FileKind::missing) return {};
  const bool is_ours =
      kind == FileKind::regular && sdk.earlier && sdk.earlier->files.contains(name);
  return is_ours ? "" : "is there already, and is no part of a generated SDK";
}

bool may_write(const BuiltSdk& sdk, Diagnostics& diagnostics) {
  for (const auto* names : {&sdk.differing, &sdk.surplus}) {
    for (const std::string& name : *names) {
      const std::string_view obstacle = obstacle_at(sdk, name);
      if (obstacle.empty()) continue;
      diagnostics.error("sdk-would-overwrite"_code, "File in the way")
          .at(sdk.settings.range)
          .because(fmt::format("{}/{} {}.", sdk.settings.directory, name, obstacle))
          .fix("Move it away, or generate into another folder.");
      return false;
    }
  }
  return true;
}

/// New texts wait beside their places until all are written, so that a full disk or a folder
/// that cannot be written changes nothing.
class Staging {
 public:
  Staging() = default;
  Staging(const Staging&) = delete;
  Staging& operator=(const Staging&) = delete;
  ~Staging() {
    for (const std::string& path : waiting_) os::discard_file(draft_of(path));
    for (const std::string& folder : made_) os::discard_empty_folder(folder);
  }

  void add(const std::string& path, std::string_view text) {
    make_folder(parent_path(path));
    waiting_.push_back(path);
    replace_file(draft_of(path), text);
  }

  void commit() {
    for (const std::string& path : waiting_) {
      if (!os::rename_file(draft_of(path), path)) throw_io_error("replace", path);
    }
    waiting_.clear();
  }

 private:
  static std::string draft_of(const std::string& path) { return path + ".loam-new"; }

  void make_folder(const std::string& path) {
    if (file_kind(path) == FileKind::directory) return;
    make_folder(parent_path(path));
    create_directories(path);
    made_.insert(path);
  }

  std::vector<std::string> waiting_;
  std::set<std::string, std::greater<>> made_;  // Each comes before its parent.
};

void remove_surplus(const BuiltSdk& sdk) {
  for (const std::string& name : sdk.surplus) {
    remove_tree(sdk.folder + "/" + name);
    for (std::string above = parent_path(name); above != "."; above = parent_path(above)) {
      os::discard_empty_folder(sdk.folder + "/" + above);
    }
  }
}

}  // namespace

std::optional<std::vector<GeneratedSdk>> generate_sdks(project::Project& project,
                                                       const std::vector<SdkSettings>& sdks,
                                                       Diagnostics& diagnostics) {
  const auto built = build_sdks(project, sdks, diagnostics);
  if (!built) return std::nullopt;
  Staging staging;
  std::vector<GeneratedSdk> generated;
  for (const BuiltSdk& sdk : *built) {
    GeneratedSdk& result = generated.emplace_back(
        GeneratedSdk{sdk.settings.language, sdk.settings.directory, sdk.files.size() + 1});
    if (sdk.is_current()) continue;
    if (!may_write(sdk, diagnostics)) return std::nullopt;
    for (const std::string& name : sdk.differing)
      staging.add(sdk.folder + "/" + name, sdk.files.at(name));
    const bool is_recorded = sdk.earlier == sdk.manifest;
    if (!is_recorded)
      staging.add(resolve_path(sdk.folder, manifest_file), manifest_text(sdk.manifest));
    result.changed = sdk.differing.size() + sdk.surplus.size() + (is_recorded ? 0 : 1);
  }
  staging.commit();
  for (const BuiltSdk& sdk : *built) remove_surplus(sdk);
  return generated;
}

std::vector<SdkSettings> missing_sdks(const std::string& root, const Settings& settings) {
  std::vector<SdkSettings> missing = settings.sdks;
  std::erase_if(missing, [&](const SdkSettings& sdk) {
    const std::string folder = resolve_path(root, sdk.directory);
    return file_kind(resolve_path(folder, manifest_file)) != FileKind::missing;
  });
  return missing;
}

std::vector<std::string> sdk_directories(const std::string& directory, Diagnostics& diagnostics) {
  std::vector<std::string> folders;
  if (const std::optional<Settings> settings = load_settings(directory, diagnostics)) {
    for (SdkSettings& sdk : find_sdks(directory, *settings, diagnostics)) {
      folders.push_back(std::move(sdk.directory));
    }
  }
  return folders;
}

std::optional<std::vector<GeneratedSdk>> regenerate_sdks(project::Project& project,
                                                         Diagnostics& diagnostics) {
  const std::size_t errors = diagnostics.error_count();
  const std::string& root = project.module_directory();
  const std::optional<Settings> settings = load_settings(root, diagnostics);
  if (!settings) return std::nullopt;
  const std::vector<SdkSettings> sdks = find_sdks(root, *settings, diagnostics);
  if (diagnostics.error_count() != errors) return std::nullopt;
  return generate_sdks(project, sdks, diagnostics);
}

}  // namespace loam::codegen

#include <fmt/core.h>

#include <algorithm>

#include "base/file.h"
#include "base/strings.h"
#include "codegen/sdk/build.h"
#include "codegen/sdk/operations.h"

namespace loam::codegen {
namespace {

void add_provider_causes(const Manifest& earlier, const Manifest& now,
                         std::vector<std::string>& causes) {
  for (const auto& [source, version] : now.providers) {
    const auto was = earlier.providers.find(source);
    if (was == earlier.providers.end()) {
      causes.push_back(fmt::format("The lock file has {} {}, which it lacks.", source, version));
    } else if (was->second != version) {
      causes.push_back(fmt::format("It was generated from {} {}, and the lock file has {}.", source,
                                   was->second, version));
    }
  }
  for (const auto& [source, version] : earlier.providers) {
    if (now.providers.contains(source)) continue;
    causes.push_back(fmt::format("It has {}, which is no longer locked or selected.", source));
  }
}

/// What became of a file that differs, since the SDK was generated.
std::string_view file_fault(const BuiltSdk& sdk, const std::string& name) {
  const std::string path = sdk.folder + "/" + name;
  if (file_kind(path) != FileKind::regular) return "missing";
  const auto recorded = sdk.earlier->files.find(name);
  const bool is_untouched =
      recorded != sdk.earlier->files.end() && recorded->second == file_digest(read_file(path));
  return is_untouched ? "outdated" : "edited";
}

std::vector<std::string> stale_causes(const BuiltSdk& sdk) {
  const Manifest& earlier = *sdk.earlier;
  const Manifest& now = sdk.manifest;
  std::vector<std::string> causes;
  const auto add = [&](bool applies, std::string cause) {
    if (applies) causes.push_back(std::move(cause));
  };
  add_provider_causes(earlier, now, causes);
  add(earlier.generator != now.generator,
      fmt::format("Loam {} generated it, and this is {}.", earlier.generator, now.generator));
  add(earlier.language != now.language || earlier.only != now.only ||
          earlier.modules != now.modules,
      "Its block in loam.hcl has changed.");
  add(earlier.root != now.root || earlier.import_path != now.import_path,
      "Its folder or its Go module has moved.");

  bool touched = false;
  bool outdated = false;
  bool modules_changed = false;
  for (const std::string& name : sdk.differing) {
    if (!earlier.files.contains(name)) continue;
    const bool is_outdated = file_fault(sdk, name) == "outdated";
    touched = touched || !is_outdated;
    outdated = outdated || is_outdated;
    modules_changed = modules_changed || (is_outdated && name.starts_with("modules/"));
  }
  add(modules_changed && causes.empty(), "The variables or outputs of a module have changed.");
  add(causes.empty() && (outdated || !touched),
      "The generator, a provider's local name or its schema has changed.");
  add(touched, "Generated files were edited or removed.");
  return causes;
}

std::string stale_files(const BuiltSdk& sdk) {
  constexpr std::size_t most_shown = 20;
  std::vector<std::string> lines;
  const auto add = [&](std::string_view name, std::string_view fault) {
    lines.push_back(fmt::format("  {}/{} ({})", sdk.settings.directory, name, fault));
  };
  for (const std::string& name : sdk.differing) add(name, file_fault(sdk, name));
  for (const std::string& name : sdk.surplus) add(name, "no longer generated");
  if (sdk.earlier != sdk.manifest) add(manifest_file, "outdated");
  if (const std::size_t count = lines.size(); count > most_shown + 1) {
    lines.resize(most_shown);
    lines.push_back(fmt::format("  and {} more", count - most_shown));
  }
  return join(lines, "\n");
}

}  // namespace

void check_sdks(project::Project& project, const std::vector<SdkSettings>& sdks,
                Diagnostics& diagnostics) {
  const auto built = build_sdks(project, sdks, diagnostics);
  if (!built) return;
  for (const BuiltSdk& sdk : *built) {
    if (sdk.is_current()) continue;
    const SdkSettings& settings = sdk.settings;
    const std::string cause =
        sdk.earlier ? fmt::format("does not match. {}\n\n{}", join(stale_causes(sdk), " "),
                                  stale_files(sdk))
                    : fmt::format("has not been generated: there is no {}.", manifest_file);
    diagnostics.error("stale-sdk"_code, "SDK is out of date")
        .because(fmt::format("The {} SDK in {} {}", settings.language, settings.directory, cause))
        .fix(fmt::format("Run \"loam sdk generate -language={} -out={}\", and commit the result.",
                         settings.language, settings.directory));
  }
}

}  // namespace loam::codegen

#include "upgrade/bridge/repair.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/strings.h"
#include "upgrade/bridge/moves.h"

namespace loam::upgrade::bridge {
namespace {

constexpr std::size_t most_reasons_shown = 4;

/// Nothing after an error.
std::optional<std::vector<std::string>> bridges_to_try(const Repository& repository,
                                                       const go::ModuleId& in_use,
                                                       const Options& options, go::Library& library,
                                                       Diagnostics& diagnostics) {
  const auto is_usable = [&](const std::string& version) {
    const go::ModuleId id{in_use.path, version};
    return go::is_older(in_use.version, version) &&
           std::ranges::none_of(repository.files, [&](const auto& entry) {
             return entry.second.exclusions.contains(id) || entry.second.replacement(id) != nullptr;
           });
  };
  if (options.bridge.empty() || options.bridge == "latest") {
    const std::vector<std::string>& releases = library.releases(in_use.path);
    std::vector<std::string> versions(releases.rbegin(), releases.rend());
    std::erase_if(versions, [&](const std::string& version) { return !is_usable(version); });
    versions.insert(options.bridge.empty() ? versions.begin() : versions.end(), in_use.version);
    return versions;
  }
  const std::string wanted = (options.bridge.starts_with('v') ? "" : "v") + options.bridge;
  if (wanted == in_use.version || is_usable(wanted)) return std::vector{wanted};
  diagnostics.error("bridge-invalid-version"_code, "Cannot move the bridge")
      .because(fmt::format("{} is no version after {}, or a go.mod excludes or replaces it.",
                           quote(options.bridge), in_use.text()))
      .fix("Give -bridge a later version, or \"latest\".");
  return std::nullopt;
}

/// What is still wrong with a draft, or empty.
std::string remaining_fault(const Repository& draft, go::Library& library, Depth depth,
                            bool may_keep_pf) {
  for (const Diagnostic& finding : diagnose(draft, library, depth).findings) {
    const bool is_accepted = may_keep_pf && finding.code == "bridge-separate-pf";
    if (finding.is_error() && !is_accepted) return finding.detail;
  }
  return {};
}

/// Moves a draft to its bridge. Gives why that does not work, or an empty string.
std::string attempt_repair(Repair& repair, go::Library& library, Depth depth, bool may_keep_pf) {
  try {
    move_bridge(repair.draft, repair.bridge, library);
    move_pf(repair.draft, repair.bridge, library);
    std::string fault = remaining_fault(repair.draft, library, Depth::trial, may_keep_pf);
    if (!fault.empty() || depth != Depth::thorough) return fault;
    settle(repair.draft, library);
    return remaining_fault(repair.draft, library, depth, may_keep_pf);
  } catch (const go::ModuleMissing& missing) {
    return fmt::format("It needs {}.", missing.what());
  }
}

/// The bridges that fail for one reason.
struct Refusal {
  std::vector<std::string> versions;
  std::string reason;
};

void report_no_fit(std::vector<Refusal> refusals, const go::ModuleId& in_use,
                   Diagnostics& diagnostics) {
  for (Refusal& refusal : refusals) std::ranges::sort(refusal.versions, go::is_older);
  std::ranges::sort(refusals, [](const Refusal& a, const Refusal& b) {
    return go::is_older(b.versions.back(), a.versions.back());
  });
  std::string cause =
      fmt::format("These releases of {} were tried, each with its own fork, and none would build.",
                  in_use.path);
  refusals.resize(std::min(refusals.size(), most_reasons_shown));
  for (const auto& [versions, reason] : refusals) {
    cause +=
        fmt::format("\n\n{}: {}",
                    versions.size() <= 3 ? join(versions, ", ")
                                         : fmt::format("{} releases from {} to {}", versions.size(),
                                                       versions.front(), versions.back()),
                    reason);
  }
  diagnostics.error("no-bridge-fits"_code, "No bridge fits")
      .because(std::move(cause))
      .fix("Keep an earlier release of the module that asks for more until a bridge fits it.");
}

}  // namespace

std::optional<Repair> find_repair(const Repository& repository, const go::ModuleId& in_use,
                                  const Options& options, go::Library& library, Depth depth,
                                  Diagnostics& diagnostics) {
  const auto versions = bridges_to_try(repository, in_use, options, library, diagnostics);
  if (!versions) return std::nullopt;
  const bool may_keep_pf = !options.bridge.empty() && options.bridge != "latest";
  std::vector<Refusal> refusals;
  for (const std::string& version : *versions) {
    Repair repair{repository, {in_use.path, version}};
    const std::string fault = attempt_repair(repair, library, depth, may_keep_pf);
    if (fault.empty()) return repair;
    auto same = std::ranges::find(refusals, fault, &Refusal::reason);
    if (same == refusals.end()) same = refusals.insert(same, {.reason = fault});
    same->versions.push_back(version);
  }
  report_no_fit(std::move(refusals), in_use, diagnostics);
  return std::nullopt;
}

}  // namespace loam::upgrade::bridge

#include "upgrade/providers/operands.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/file.h"
#include "base/os/files.h"
#include "base/strings.h"
#include "lockfile/lockfile.h"
#include "stack/paths.h"

namespace loam::upgrade {
namespace {

bool is_provider_operand(const std::string& first, std::vector<std::string> rest,
                         const std::string& start) {
  if (first.starts_with('.') || first.starts_with('/') || first.ends_with('/')) return false;
  if (file_kind(resolve_path(start, first)) != FileKind::directory) return true;
  if (rest.empty()) rest.emplace_back(".");
  return std::ranges::any_of(rest, [&](const std::string& folder) {
    Diagnostics reported_later;
    return std::ranges::any_of(lockfile::load(resolve_path(start, folder), reported_later),
                               [&](const auto& lock) { return lock.first.type == first; });
  });
}

}  // namespace

std::optional<Operands> read_operands(const UpgradeOptions& options, Diagnostics& diagnostics) {
  const auto refuse = [&](std::string cause, std::string remedy) {
    diagnostics.error("invalid-upgrade-arguments"_code, "Invalid arguments for an upgrade")
        .because(std::move(cause))
        .fix(std::move(remedy));
    return std::nullopt;
  };
  const std::string& start = options.project.directory;
  std::vector<std::string> words = options.operands;
  Operands operands;
  if (!words.empty() && is_provider_operand(words[0], {words.begin() + 1, words.end()}, start)) {
    operands.provider = words[0];
    words.erase(words.begin());
  }
  if (words.empty()) words.emplace_back(".");
  for (const std::string& word : words) {
    const std::string folder = os::real_path(resolve_path(start, word));
    if (file_kind(folder) != FileKind::directory) {
      return refuse(fmt::format("There is no folder {}.", quote(word)),
                    "Name at most one provider, and then the folders of root modules.");
    }
    if (options.for_unit || !stack::unit_file_in(folder).empty()) {
      return refuse("Terragrunt units cannot be upgraded with this command.",
                    "Change the constraints, and run loam init -upgrade in the unit.");
    }
    if (std::ranges::count(operands.directories, folder) == 0)
      operands.directories.push_back(folder);
  }
  if (options.to && operands.provider.empty()) {
    return refuse("-to does not say which provider the version is of.",
                  "Name the provider: loam providers upgrade NAME -to VERSION");
  }
  if (options.branch && options.allow_dirty) {
    return refuse("With -allow-dirty, -branch would commit changes that are not the upgrade's.",
                  "Leave out one of them.");
  }
  return operands;
}

}  // namespace loam::upgrade

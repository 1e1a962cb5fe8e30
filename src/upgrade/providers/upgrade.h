#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/cancellation.h"
#include "base/semver.h"
#include "project/options.h"

// `loam providers upgrade`
namespace loam::upgrade {

struct UpgradeOptions {
  /// What each root module is opened with. `directory` is where the operands start.
  project::Options project;
  std::vector<std::string> operands;  // `[NAME] [DIR...]`
  std::optional<Version> to;
  bool major = false;
  bool dry_run = false;
  bool branch = false;
  bool allow_dirty = false;
  bool plan = true;
  std::vector<std::string> backend_settings;  // For a directory that `init` has not prepared.
  bool for_unit = false;                      // It runs in the working copy of a Terragrunt unit.
  bool color = false;
  /// Gets the tree of steps as it grows, in whole lines.
  std::function<void(std::string_view)> print;
};

struct FailedStep {
  std::string title;
  std::string command;  // That does the same. Empty if there is none.
  std::string advice;
};

/// Works on a copy, and then changes all the files that it has to, or none. What a failed step has
/// to say is in `diagnostics`.
[[nodiscard]] std::optional<FailedStep> upgrade_providers(const UpgradeOptions& options,
                                                          const Cancellation& cancellation,
                                                          Diagnostics& diagnostics);

void report_failed_step(const FailedStep& step, Diagnostics& diagnostics);

}  // namespace loam::upgrade

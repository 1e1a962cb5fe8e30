#include "upgrade/bridge/bridge.h"

#include <fmt/core.h>

#include <functional>

#include "upgrade/bridge/changes.h"
#include "upgrade/bridge/fit.h"
#include "upgrade/bridge/moves.h"
#include "upgrade/bridge/repair.h"
#include "upgrade/landing/git.h"

namespace loam::upgrade::bridge {
namespace {

/// The repository as it is, and with the upstream that the options ask for.
struct Study {
  const Repository& found;
  const Repository& wanted;
  go::Library& library;
};

Report with_study(const Options& options, const Cancellation& cancellation,
                  Diagnostics& diagnostics, const std::function<Report(const Study&)>& work) {
  const std::optional<Repository> found = Repository::read(options, diagnostics);
  if (!found) return {};
  const go::Proxy proxy(options.environment, cancellation);
  go::Library library(proxy, deciding_folders());
  try {
    Repository wanted = *found;
    if (move_upstream(wanted, options, library, diagnostics))
      return work({*found, wanted, library});
  } catch (const go::ModuleError& error) {
    diagnostics.error("go-module-unavailable"_code, "Cannot read a Go module")
        .because(fmt::format("Loam needs {}.", error.what()))
        .fix("Set GOPROXY to a proxy that has it, or put it into Go's cache with go mod download.");
  }
  return {};
}

std::string remedy_by(const Repair& repair, const go::ModuleId& in_use) {
  return fmt::format("Run \"loam bridge fix\". It {} {} with that release's own fork{}.",
                     repair.bridge == in_use ? "keeps bridge" : "moves to bridge",
                     repair.bridge.version,
                     repair.draft.pf_home.empty() ? "" : ", and imports pf from the bridge");
}

Report check_study(const Study& study, const Options& options, Diagnostics& diagnostics) {
  Diagnosis diagnosis = diagnose(study.wanted, study.library, Depth::explained);
  std::string remedy = "Run \"loam bridge fix\", or go mod tidy.";
  Diagnostics refusal;
  if (diagnosis.findings.has_errors() || !options.bridge.empty()) {
    const auto repair =
        find_repair(study.wanted, diagnosis.bridge, options, study.library, Depth::trial, refusal);
    remedy = repair ? remedy_by(*repair, diagnosis.bridge) : "";
  }
  for (Diagnostic& finding : diagnosis.findings) {
    // With another upstream the lines are a draft's, and are bound to be behind.
    if (finding.is_error() || options.upstream.empty()) diagnostics.add(finding.fix(remedy));
  }
  diagnostics.append(std::move(refusal));
  return {.selections = std::move(diagnosis.selections)};
}

}  // namespace

Report check(const Options& options, const Cancellation& cancellation, Diagnostics& diagnostics) {
  return with_study(options, cancellation, diagnostics,
                    [&](const Study& study) { return check_study(study, options, diagnostics); });
}

Report fix(const Options& options, const Cancellation& cancellation, Diagnostics& diagnostics) {
  std::optional<Landing> landing;
  if (!options.dry_run && file_kind(options.folder) == FileKind::directory) {
    landing = Landing::begin({options.folder}, options.environment, diagnostics);
    if (!landing ||
        (!options.allow_dirty &&
         !require_clean_work_trees({options.folder}, options.environment, diagnostics))) {
      return {};
    }
  }
  return with_study(options, cancellation, diagnostics, [&](const Study& study) -> Report {
    Diagnosis before = diagnose(study.wanted, study.library, Depth::explained);
    if (before.findings.empty() && options.upstream.empty() && options.bridge.empty()) {
      return {.selections = std::move(before.selections)};
    }
    const auto repair = find_repair(study.wanted, before.bridge, options, study.library,
                                    Depth::thorough, diagnostics);
    if (!repair) return {};
    Changes changes =
        changes_between(study.found, repair->draft, options, study.library, diagnostics);
    Diagnosis after = diagnose(repair->draft, study.library, Depth::explained);
    if (cancellation.requested()) report_interrupted(diagnostics);
    if (diagnostics.has_errors() || (landing && !landing->land(changes.files, diagnostics)))
      return {};
    return {std::move(after.selections), std::move(changes.described)};
  });
}

}  // namespace loam::upgrade::bridge

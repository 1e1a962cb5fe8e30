#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "server/store/blobs.h"
#include "server/worker/run/attempt.h"

namespace loam::server::worker {

/// The saved plans of one run, by unit.
struct PlanFiles {
  TextMap saved;
  TextMap clear;  // Of those that the configuration encrypts.
};

/// What a run proposes to do, in all the forms that are kept of it.
struct Proposal {
  PlanFiles files;
  std::map<Blob, std::string> views;  // JSON, HTML, Markdown and the names of secret outputs.
  std::vector<ResourceChange> changes;
  std::vector<ResourceDrift> drifts;
  ChangeCounts counts;
  PlanBasis basis;
  bool is_portable = true;  // If not, the basis gets no source digest, and so never holds.
  std::vector<std::string> source_paths;
  std::string difference;  // From the reviewed plan. Empty if there is none.

  [[nodiscard]] bool has_changes() const {
    return counts.add + counts.change + counts.destroy + counts.other != 0;
  }
};

/// Reads plans that were made in `run_folder`, using the new folder `scratch`. Of the basis and the
/// source paths, it fills in only what the plans themselves tell.
[[nodiscard]] Proposal digest_plans(Attempt& attempt, PlanFiles files, const PlanFiles& reviewed,
                                    const std::string& run_folder, const std::string& scratch);

/// Nothing if there is no such preview or revision, or it has no plan.
[[nodiscard]] std::optional<Proposal> find_proposal(Transaction& tx, const std::string& run);
/// Replaces the run's blobs, and fills in its record.
void store_proposal(Transaction& tx, const Proposal& proposal, Run& run);
/// A state does not tell these, if a Terragrunt tree gave them a secret.
[[nodiscard]] std::set<std::string> stored_secret_outputs(Transaction& tx, const std::string& run);
[[nodiscard]] std::vector<ResourceChange> stored_changes(Transaction& tx, const std::string& run);

}  // namespace loam::server::worker

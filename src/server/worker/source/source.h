#pragma once

#include <string>

#include "server/worker/run/attempt.h"

namespace loam::server::worker {

struct Source {
  std::string commit;     // Empty for an upload.
  std::string digest;     // Of all its files.
  std::string directory;  // Of the configuration, from the top and without links.
  bool is_tree = false;   // Terragrunt's.
};

/// Puts the run's source into the new folder `folder`. If its commit is `passed_commit` or leads to
/// that, the run fails as superseded.
[[nodiscard]] Source fetch_source(Attempt& attempt, const Run& run, const std::string& folder,
                                  const std::string& scratch, const std::string& passed_commit);

}  // namespace loam::server::worker

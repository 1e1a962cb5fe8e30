#pragma once

#include <vector>

#include "server/model/records.h"
#include "server/worker/run/secrets.h"
#include "server/worker/states/journals.h"

namespace loam::server::worker {

struct Results {
  ApplyResults outputs;  // Those of a unit are named "UNIT/OUTPUT".
  std::vector<Resource> resources;
};

/// What became of a revision's `changes`, and of all else in its states. The revision's errors and
/// operations in flight must be filled in. Throws `RunFailure` for a state that cannot be read,
/// unless the revision has failed already.
[[nodiscard]] Results results_of(const Revision& revision,
                                 const std::vector<ResourceChange>& changes,
                                 const Aftermath& aftermath, const Secrets& secrets);

}  // namespace loam::server::worker

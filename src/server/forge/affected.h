#pragma once

#include <string>
#include <vector>

#include "server/forge/forge.h"
#include "server/service/call.h"

namespace loam::server::forge {

/// The deployments that are made from the repository and heed webhooks. None unless it is allowed.
[[nodiscard]] std::vector<Deployment> deployments_of(Transaction& tx, const Policy& policy,
                                                     const Repository& repository);
[[nodiscard]] bool follows(const Deployment& deployment, const Repository& repository,
                           const std::string& branch);
/// Always, if the list is incomplete.
[[nodiscard]] bool is_touched(const Deployment& deployment, const ChangedFiles& files);

}  // namespace loam::server::forge

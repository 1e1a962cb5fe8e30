#pragma once

#include <string>

#include "server/service/call.h"

// The checks on what callers ask for. Each throws `Refusal`.
namespace loam::server {

void check_location(const std::string& location);
/// The name of a deployment of `location`, which was given by name or by id.
[[nodiscard]] std::string deployment_name(const std::string& location, const std::string& given);

/// Checks settings for the deployment or preview `owner`, writes the names in them in full, and
/// gives `owner` a copy of its upload. That may also come from the record `lender`.
void admit_settings(const Call& call, const std::string& owner, Settings& settings,
                    const std::string& lender = {});
/// The same, with what only a deployment has.
void admit_deployment(const Call& call, Deployment& deployment, const std::string& lender = {});

}  // namespace loam::server

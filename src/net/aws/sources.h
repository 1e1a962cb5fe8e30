#pragma once

#include <string>
#include <string_view>

#include "net/aws/service.h"

// The places that credentials come from. Each call asks anew, and throws if it gets none.
namespace loam::net::aws {

/// Runs a profile's `credential_process`.
[[nodiscard]] Credentials process_credentials(const Config& config, const Section& profile);

/// Trades the token that `aws sso login` cached, after refreshing it if that is due.
[[nodiscard]] Credentials sso_credentials(const Config& config, const Section& profile);

/// Whether the environment names the credentials service of ECS or EKS.
[[nodiscard]] bool is_in_container(const Config& config);
[[nodiscard]] Credentials container_credentials(const Config& config);

[[nodiscard]] Credentials instance_credentials(const Config& config);

/// Refuses credentials with a missing key or an unreadable `expiry`, which may be empty.
[[nodiscard]] Credentials checked_credentials(Credentials credentials, std::string_view expiry,
                                              std::string_view origin);

}  // namespace loam::net::aws

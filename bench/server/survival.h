#pragma once

#include <chrono>
#include <cstdint>
#include <string>
#include <vector>

#include "fleet.h"

namespace loam::bench {

struct Scenario {
  std::size_t deployments = 200;
  std::size_t rounds = 2;  // Each adds three objects to every deployment.
  std::uint64_t seed = 1;
  std::chrono::milliseconds kill_interval{1000};  // On average.
};

[[nodiscard]] std::string deployment_path(std::size_t number);

/// Applies every round to every deployment while workers and servers are killed, and acts as the
/// operator when a revision is lost. The witness is the provider's own record of what it was asked
/// to create, and the objects, which are files in `out`. Gives each broken promise.
[[nodiscard]] std::vector<std::string> survive(Fleet& fleet, server::Store& store,
                                               const Scenario& scenario,
                                               const test::GitRepository& repository,
                                               const std::string& out);

}  // namespace loam::bench

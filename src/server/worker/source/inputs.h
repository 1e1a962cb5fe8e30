#pragma once

#include <string>

#include "server/worker/run/attempt.h"

namespace loam::server::worker {

/// The run's inputs and the outputs of other deployments that it takes, as a JSON file of
/// variables. Adds the sensitive ones to the attempt's secrets.
[[nodiscard]] std::string gather_inputs(Attempt& attempt, const Blueprint& blueprint);

}  // namespace loam::server::worker

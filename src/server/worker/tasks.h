#pragma once

#include <functional>
#include <string>

#include "server/worker/run/attempt.h"

// What a worker does with a lease. Each ends it and gives the outcome for the worker's log, or
// throws `Abandoned`.
namespace loam::server::worker {

[[nodiscard]] std::string run_preview(Attempt& attempt);
/// Also a recovery.
[[nodiscard]] std::string run_revision(Attempt& attempt);

/// The run's record, without the outcome of an earlier attempt. Its environment becomes secret.
template <typename Record>
[[nodiscard]] Record open_run(Attempt& attempt);
/// Does `work`, and notes in `run` how that failed. Only `Abandoned` gets through.
void noting_failure(Attempt& attempt, Run& run, const char* usual_code,
                    const std::function<void()>& work);

}  // namespace loam::server::worker

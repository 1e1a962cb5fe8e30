#pragma once

#include <string>

#include "base/guard.h"
#include "base/line_splitter.h"
#include "server/worker/run/machine.h"
#include "server/worker/run/run_log.h"
#include "server/worker/run/tenure.h"

namespace loam::server::worker {

/// One worker's go at a preview or revision: what each of its steps needs.
struct Attempt {
  Attempt(Store& store, Lease lease, Clock::time_point asked_at, const Machine& its_machine,
          const Cancellation& shutdown);

  const Machine& machine;
  Secrets secrets;
  RunLog log;
  Tenure tenure;

  void announce(Step step);
  /// Runs a command until it ends, interrupting or killing it as the tenure demands. Gives its exit
  /// code. Throws as `Tenure::check` does, unless the command succeeded all the same.
  [[nodiscard]] int execute(const GuardedCommand& command, const LineSplitter::Sink& output);
};

}  // namespace loam::server::worker

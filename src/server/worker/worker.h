#pragma once

#include <memory>

#include "base/cancellation.h"
#include "server/log.h"
#include "server/store/store.h"
#include "server/worker/options.h"

namespace loam::server::worker {

/// Takes previews and revisions from the queue, and runs them. docs/server-runs.md describes how.
class Worker {
 public:
  /// Throws `std::runtime_error`, with the cause and the fix, if it cannot run as asked.
  Worker(Store& store, Options options, Log& log);
  Worker(const Worker&) = delete;
  Worker& operator=(const Worker&) = delete;
  ~Worker();

  /// Works until `stop`, and returns once its runs have ended or been handed back.
  void run(const Cancellation& stop);

 private:
  class Implementation;
  std::unique_ptr<Implementation> self_;
};

}  // namespace loam::server::worker

#include "server/worker/worker.h"

namespace loam::server::worker {

class Worker::Implementation {};

Worker::Worker(Store& /*store*/, Options /*options*/, Log& /*log*/) {}

Worker::~Worker() = default;

void Worker::run(const Cancellation& /*stop*/) {}

}  // namespace loam::server::worker

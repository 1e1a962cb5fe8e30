#pragma once

#include <cstdint>
#include <functional>
#include <string>

#include "base/cancellation.h"
#include "server/forge/forges.h"
#include "server/http/listener.h"
#include "server/log.h"
#include "server/service/call.h"
#include "server/worker/options.h"

namespace loam::server {

struct ServerOptions {
  http::ListenerOptions listener;
  std::int64_t requests_per_second = 200;  // Zero for no limit.
  Policy policy;
  worker::Options worker;
  forge::Options forge;
};

/// Makes an admin token if the store has none, and writes it to the file at `path`.
/// Gives whether it did.
bool make_first_token(Store& store, const std::string& path);

/// Runs the API, the workers, the forges' chores and the upkeep until `stop`, and calls `listening`
/// once it takes requests. The API stays up while the runs end, so that they can be followed.
void serve(Store& store, os::BoundSocket socket, const ServerOptions& options, Log& log,
           const Cancellation& stop, const std::function<void()>& listening);

}  // namespace loam::server

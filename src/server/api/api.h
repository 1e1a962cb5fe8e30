#pragma once

#include <atomic>
#include <cstdint>
#include <optional>
#include <string>

#include "server/api/access/gate.h"
#include "server/api/context.h"
#include "server/log.h"

namespace loam::server::api {

/// Takes each request to its route, through the gate, and accounts for it. Thread-safe.
class Api {
 public:
  Api(Services services, std::int64_t requests_per_second, Log& log);

  /// An `http::Handler`.
  [[nodiscard]] http::Reception receive(const http::Request& request);

 private:
  struct Pending;

  void admit(Pending& pending);
  [[nodiscard]] http::Response answer(Context& context, std::optional<std::string> body);
  /// Only while an exception is being handled.
  [[nodiscard]] http::Response reply_to_exception(const Context& context);
  void account_for(const Pending& pending, int status);

  Services services_;
  Gate gate_;
  Log& log_;
  std::atomic<int> large_webhooks_ = 0;
};

}  // namespace loam::server::api

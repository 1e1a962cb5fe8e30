#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>

#include "base/cancellation.h"
#include "base/json.h"
#include "server/api/access/tokens.h"
#include "server/api/metrics.h"
#include "server/api/route.h"
#include "server/forge/forges.h"
#include "server/model/refusal.h"
#include "server/service/call.h"

namespace loam::server::api {

/// What all requests share.
struct Services {
  Store& store;
  const Policy& policy;
  std::function<forge::Receipt(std::string_view kind, const net::Fields& headers,
                               std::string_view body)>
      receive_webhook;
  Metrics& metrics;
  const Cancellation& stopping;  // The shutdown has begun; runs may still be ending.
  const Cancellation& closing;   // Requests must stop waiting.
  std::string public_url;        // Without a slash at the end. May be empty.
  bool uses_tls = false;

  [[nodiscard]] bool is_reached_by_https() const {
    return uses_tls || public_url.starts_with("https:");
  }
};

/// One request that has been let in, as a route's handler sees it. All of this throws `Refusal`.
struct Context {
  const Services& services;
  const http::Request& request;
  const Route& route;
  std::string name;  // See `Match`.
  Grant grant;
  std::string body;

  [[nodiscard]] Caller caller() const { return {grant.token.name, grant.token.role}; }
  [[nodiscard]] Call call(Transaction& tx) const { return {tx, services.policy, caller()}; }

  /// Refuses parameters that the route does not declare, or that are repeated.
  void check_parameters() const;
  /// By its name in camel case; the request may have it in snake case. Empty if it is absent.
  [[nodiscard]] std::string parameter(std::string_view wanted) const;
  /// Not negative, and zero if it is absent.
  [[nodiscard]] std::int64_t count_parameter(std::string_view wanted) const;
  [[nodiscard]] bool boolean_parameter(std::string_view wanted) const;
  /// Refuses a body that does not fit the route's `message`, if it takes one. It may be empty.
  void check_message() const;
  /// A text or boolean of that message. Empty if it is absent.
  [[nodiscard]] std::string message_field(std::string_view wanted) const;

  /// Answers with the operation that `start` gives. With a `requestId` that has been seen, it is
  /// not called: the id is stored in the same transaction as the change.
  [[nodiscard]] http::Response start_operation(
      const std::function<Operation(const Call&)>& start) const;
};

inline constexpr Parameter request_id_parameter{
    "requestId", Shape::Kind::text,
    "A UUID. Repeating the call with it, within a day, gives the first call's operation."};

/// Quoted and cut short, for a message.
[[nodiscard]] std::string excerpt(std::string_view given);
[[noreturn]] void refuse_argument(const std::string& message);

}  // namespace loam::server::api

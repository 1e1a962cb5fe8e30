#pragma once

#include <cstdint>
#include <mutex>
#include <string>
#include <string_view>
#include <unordered_set>

#include "server/api/access/rates.h"
#include "server/api/context.h"

namespace loam::server::api {

inline constexpr std::string_view session_cookie = "loam_session";
/// Empty if the request has no such cookie.
[[nodiscard]] std::string session_secret(const http::Request& request);

/// Decides who is let in, and how often. Thread-safe.
class Gate {
 public:
  /// `requests_per_second` is for each token, and each address that has none. Zero is no limit.
  Gate(Store& store, std::int64_t requests_per_second);

  /// These set the context's grant, or throw `Refusal`.
  void check_head(Context& context);
  void check_body(Context& context);

  /// Adds a request that got 401 or 403 to the audit trail, as far as the limit on failures goes.
  void record_refusal(const Context& context, int status);

 private:
  struct Credential {
    std::string_view kind;
    std::string secret;
  };

  [[nodiscard]] static Credential credential_of(const Context& context);
  void identify(Context& context);
  void limit_rate(const std::string& key);
  [[nodiscard]] bool has_worked(const std::string& hash);
  void remember_working(std::string hash);

  Store& store_;
  const std::int64_t requests_per_second_;
  RateLimit requests_;
  RateLimit failures_;
  std::mutex mutex_;
  /// Secrets that are still looked up for an address that has failed too often, so that one bad
  /// client cannot shut out the others behind the same proxy.
  std::unordered_set<std::string> working_hashes_;
};

}  // namespace loam::server::api

#pragma once

#include <cstdint>
#include <stdexcept>
#include <string>

namespace loam::server {

/// A request that cannot be met. The message names the cause and the fix, and is safe to show.
class Refusal : public std::runtime_error {
 public:
  /// The numbers of `google.rpc.Code`.
  enum class Code : std::uint8_t {
    cancelled = 1,
    unknown = 2,
    invalid_argument = 3,
    deadline_exceeded = 4,
    not_found = 5,
    already_exists = 6,
    permission_denied = 7,
    resource_exhausted = 8,
    failed_precondition = 9,
    aborted = 10,
    unimplemented = 12,
    internal = 13,
    unavailable = 14,
    unauthenticated = 16,
  };

  Refusal(Code code, const std::string& message) : std::runtime_error(message), code_(code) {}
  [[nodiscard]] Code code() const { return code_; }

 private:
  Code code_;
};

}  // namespace loam::server

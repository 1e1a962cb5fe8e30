#pragma once

#include <stdexcept>
#include <string>

namespace loam::server::worker {

/// Values of `error_code`, beside those of the queue.
inline constexpr const char* preview_error = "PREVIEW_BUILD_RUN_FAILED";
inline constexpr const char* apply_error = "APPLY_BUILD_RUN_FAILED";
inline constexpr const char* delete_error = "DELETE_BUILD_RUN_FAILED";
inline constexpr const char* external_value_error = "EXTERNAL_VALUE_SOURCE_IMPORT_FAILED";
inline constexpr const char* source_error = "SOURCE_UNAVAILABLE";
inline constexpr const char* timeout_error = "TIMED_OUT";
inline constexpr const char* shutdown_error = "WORKER_SHUT_DOWN";

/// Ends a run as failed. The message gives the cause and the fix.
class RunFailure : public std::runtime_error {
 public:
  /// Without a code, it gets the usual one for its kind of run.
  explicit RunFailure(const std::string& message, const char* code = nullptr)
      : std::runtime_error(message), code_(code) {}
  [[nodiscard]] const char* code() const { return code_; }

 private:
  const char* code_;
};

/// Ends this worker's part in a run, and leaves it to the next.
class Abandoned : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

}  // namespace loam::server::worker

#pragma once

#include <cstddef>
#include <mutex>
#include <string>
#include <string_view>
#include <vector>

#include "server/model/records.h"
#include "server/worker/run/secrets.h"

namespace loam::server::worker {

inline constexpr std::size_t longest_log = std::size_t{32} << 20;

/// What a run prints, without secrets and control characters. Only `take` is thread-safe.
class RunLog {
 public:
  explicit RunLog(const Secrets& secrets) : secrets_(secrets) {}

  /// A line that a command printed.
  void add_line(std::string_view line);
  /// Hides each of `lines` too, but only from the first error or warning on: only there do a
  /// state's values lose their marks, and there may be many of them.
  void add_stored_secrets(std::string_view lines);
  /// The worker's own words, which are kept even if the log is full.
  void say(std::string_view text);

  /// What has not been taken yet.
  [[nodiscard]] std::string take();
  /// The first ten that commands printed.
  [[nodiscard]] const std::vector<TfError>& errors() const { return errors_; }

 private:
  void look_for_error(std::string_view line);
  void append(const std::string& line);

  const Secrets& secrets_;
  Secrets stored_secrets_;
  bool has_diagnostics_ = false;
  std::size_t size_ = 0;
  std::vector<TfError> errors_;
  bool is_in_error_ = false;

  std::mutex mutex_;  // Guards `pending_`.
  std::string pending_;
};

}  // namespace loam::server::worker

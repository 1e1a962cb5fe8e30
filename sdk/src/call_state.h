#pragma once

#include <chrono>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "base/cancellation.h"
#include "private_data.h"
#include "value/path.h"
#include "value/secret_texts.h"

namespace loam::sdk::detail {

/// The summary of the warnings about results that the library mended. The harness looks for it.
inline constexpr const char* mended_summary = "Provider result does not fit its schema";

struct Problem {
  bool is_error = true;
  std::string summary;
  std::string detail;
  Path path;
};

struct Deadline {
  std::chrono::steady_clock::time_point start;
  std::chrono::milliseconds limit{};
  std::string operation;
};

/// All that one call has besides its values. A `Context` is the public view of it.
struct CallState {
  const Cancellation& stop;
  std::shared_ptr<const void> settings;  // Null until the provider is configured.
  SecretTexts secrets;                   // Texts to take out of the problems.
  std::vector<Problem> problems;
  PrivateData private_data;
  std::optional<Deadline> deadline;
  std::optional<std::chrono::milliseconds> renew_after;
  bool created = false;

  void error(std::string summary, std::string detail, Path path = {});
  void warning(std::string summary, std::string detail, Path path = {});
  [[nodiscard]] bool failed() const;
  /// Turns an exception into an error that says "Cannot TASK". Returns whether all is still well.
  bool attempt(std::string_view task, const std::function<void()>& work);
};

/// As far as the protocol can say it, which is not into sets.
[[nodiscard]] Path sayable_part(const Path& path);
/// `rule[0].port`
[[nodiscard]] std::string path_words(const Path& path);
/// "The value of rule[0].port must be even."
[[nodiscard]] std::string sentence(const ValueError& error);

}  // namespace loam::sdk::detail

#pragma once

#include <chrono>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/environment.h"
#include "base/file.h"

namespace loam {

struct ProcessOptions {
  /// The program and its arguments. A name without a slash is looked up in the `PATH` of
  /// `environment`; a relative path starts from `directory`.
  std::vector<std::string> command;
  std::string directory;    // Empty for Loam's own.
  Environment environment;  // All of it: nothing is inherited.
  bool pipe_input = false;  // Otherwise it reads /dev/null.
  bool merge_errors = false;
  /// Gives it a process group of its own, so that signals for Loam's group miss it and `kill`
  /// reaches its children. Ignored on a terminal, where only Loam's group may prompt the user.
  bool own_group = false;
};

struct ExitStatus {
  int code = 0;
  int signal = 0;  // Not zero if one ended the process.

  [[nodiscard]] bool succeeded() const { return code == 0 && signal == 0; }
  /// "exit status 3", "signal: killed"
  [[nodiscard]] std::string text() const;
};

/// A child that starts with default signal handling and never outlives Loam, even a killed Loam.
/// Destroying it kills and reaps it. Thread-safe.
class Process {
 public:
  /// Throws `std::system_error` if the program cannot be run.
  explicit Process(const ProcessOptions& options);
  Process(const Process&) = delete;
  Process& operator=(const Process&) = delete;
  ~Process();

  [[nodiscard]] int id() const { return id_; }
  /// Our ends of its pipes, empty where the options ask for none.
  [[nodiscard]] Descriptor& input() { return input_; }
  [[nodiscard]] Descriptor& output() { return output_; }
  [[nodiscard]] Descriptor& errors() { return errors_; }

  /// Does nothing once the process has been waited for.
  void kill();
  ExitStatus wait();
  std::optional<ExitStatus> wait_for(std::chrono::milliseconds time);

 private:
  std::optional<ExitStatus> reap_if_ended();

  int id_ = 0;
  bool leads_group_ = false;
  Descriptor input_;
  Descriptor output_;
  Descriptor errors_;
  std::mutex mutex_;  // Guards `status_`, so that no signal goes to an id that was reused.
  std::optional<ExitStatus> status_;
};

struct ProcessResult {
  ExitStatus status;
  std::string output;
  std::string errors;
};

/// Runs a program to its end, feeding it `input`. Throws if it cannot be run.
[[nodiscard]] ProcessResult run_process(ProcessOptions options, std::string_view input = {});

}  // namespace loam

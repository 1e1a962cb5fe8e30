#pragma once

#include <chrono>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "base/os/confinement.h"
#include "base/process.h"

// A guard is a process between Loam and a program that is not trusted. It ends the program with all
// that this started: when the program exits, when Loam dies, and at a deadline, even if Loam hangs.
namespace loam {

/// As a program's first argument, asks it to call `run_guard` before it starts any thread.
inline constexpr std::string_view guard_argument = "--guard";
/// Takes its orders from standard input. Gives the exit status.
[[nodiscard]] int run_guard();

struct GuardedCommand {
  std::vector<std::string> command;
  std::string directory;
  Environment environment;        // All of it. The guard itself never has it.
  std::vector<os::Mount> mounts;  // With any, the program is confined.
};

/// Not thread-safe. Destroying it kills the program and waits for that.
class GuardedProcess {
 public:
  using Deadline = std::chrono::steady_clock::time_point;
  using Sink = std::function<void(std::string_view bytes)>;

  /// Throws if `guard_program` cannot be run. Other failures to start are output and exit status.
  GuardedProcess(const std::string& guard_program, const GuardedCommand& command,
                 Deadline deadline);
  GuardedProcess(const GuardedProcess&) = delete;
  GuardedProcess& operator=(const GuardedProcess&) = delete;
  ~GuardedProcess();

  void move_deadline(Deadline deadline);
  void interrupt();
  void kill();

  /// Hands over some of its output and errors, waiting at most `time`. False at their end.
  bool read(std::chrono::milliseconds time, const Sink& sink);
  /// A program that a signal ended has 128 plus its number as the code.
  ExitStatus wait() { return guard_.wait(); }

 private:
  void order(const std::string& line);

  Process guard_;
  Deadline deadline_;
};

}  // namespace loam

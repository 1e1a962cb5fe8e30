#pragma once

#include <chrono>
#include <optional>
#include <string>

#include "base/environment.h"

// The running program: who runs it, its signals, and its end.
namespace loam::os {

/// Follows `$PWD` where that is right, so it keeps symbolic links.
[[nodiscard]] std::optional<std::string> working_directory();
/// This process's own variables. Only for where a program starts: the rest has them passed in.
[[nodiscard]] Environment process_environment();
[[nodiscard]] int process_id();
/// The file that this process runs.
[[nodiscard]] std::string own_executable();
/// The start of the name of the program that started this one; empty if that is not known.
[[nodiscard]] std::string parent_program_name();
/// Empty if the user has no name.
[[nodiscard]] std::string user_name();
[[nodiscard]] std::string host_name();

/// Leaves the signals that ask for a stop to `await_stop_signal`, in this thread and in every one
/// started from now on. Those that a failed write raises are ignored, so that it gives an error.
void hold_stop_signals();
void await_stop_signal();
/// Interrupts and broken pipes no longer end this process, but still end those that it starts.
void outlast_interrupts();

/// Ends all threads, and runs no destructor.
[[noreturn]] void exit_now(int status);
/// Has the system end the process then, whatever it is doing.
void end_after(std::chrono::seconds time);

/// While it lives, the C library takes this thread's text as UTF-8, whatever the locale says.
class Utf8Locale {
 public:
  Utf8Locale();
  Utf8Locale(const Utf8Locale&) = delete;
  Utf8Locale& operator=(const Utf8Locale&) = delete;
  ~Utf8Locale();

 private:
  void* before_;
};

}  // namespace loam::os

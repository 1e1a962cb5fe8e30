#pragma once

#include <chrono>
#include <cstddef>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "base/file.h"

// Reading, writing and waiting on pipes, terminals and sockets.
namespace loam::os {

inline constexpr int standard_input = 0;
inline constexpr int standard_output = 1;
inline constexpr int standard_errors = 2;

/// What one read puts into `buffer`: empty at the end or on an error, and nothing if it should be
/// tried again.
[[nodiscard]] std::optional<std::string_view> read_some(int fd, std::span<char> buffer);
/// Waits for room even in a stream that does not block. Gives zero, or the `errno` that ended it.
int write_stream(int fd, std::string_view text);

/// Which of `fds` can be read or have ended. All false if `patience` runs out. Negative ones are
/// skipped.
std::vector<bool> wait_for_input(const std::vector<int>& fds,
                                 std::optional<std::chrono::milliseconds> patience = {});

/// Ends a `wait_for_input` from another thread.
class Wakeup {
 public:
  /// Throws if the system has no descriptor left.
  Wakeup();
  /// Can be read from the first `signal` on.
  [[nodiscard]] int fd() const { return event_.get(); }
  void signal() const;

 private:
  Descriptor event_;
};

/// A second descriptor for the same stream.
[[nodiscard]] Descriptor duplicate(int fd);
bool stop_blocking(int fd);
/// From now on, what is written to `fd` goes where `target` does.
void redirect(int fd, int target);
/// Keeps files that are opened later from taking the place of a standard stream that is closed.
void reserve_standard_streams();

[[nodiscard]] bool is_terminal(int fd);
/// Whether Loam has a controlling terminal, on which its children could prompt the user.
[[nodiscard]] bool has_terminal();
/// Whether another job has the terminal.
[[nodiscard]] bool is_in_background(int terminal);

/// Zero for what is not known.
struct TerminalSize {
  std::size_t columns = 0;
  std::size_t rows = 0;
};
[[nodiscard]] TerminalSize terminal_size(int fd);

/// While it lives, a terminal does not show what is typed.
class HiddenTyping {
 public:
  explicit HiddenTyping(int fd);
  HiddenTyping(const HiddenTyping&) = delete;
  HiddenTyping& operator=(const HiddenTyping&) = delete;
  ~HiddenTyping();

 private:
  int fd_;
  bool was_shown_;
};

}  // namespace loam::os

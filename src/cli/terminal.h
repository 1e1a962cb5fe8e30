#pragma once

#include <cstddef>
#include <functional>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "base/cancellation.h"

namespace loam::cli {

/// The three standard streams. Writing is thread-safe, unbuffered and never throws: an apply must
/// go on recording its work when the reader of its output has gone.
class Terminal {
 public:
  struct Streams {
    int input = 0;
    int output = 1;
    int errors = 2;
    /// Where they are set, they get what would be written.
    std::function<void(std::string_view)> take_output = nullptr;
    std::function<void(std::string_view)> take_errors = nullptr;
  };

  /// Waiting for input ends when `cancellation` is requested.
  Terminal(Streams streams, const Cancellation& cancellation)
      : streams_(std::move(streams)), cancellation_(cancellation) {}

  void out(std::string_view text);
  void err(std::string_view text);
  /// Keeps these whole lines below all that is printed, in place of the last. None clears them.
  /// Standard output must be a terminal.
  void show_status(std::string_view lines);
  /// Whether standard output could not be written, for a reason other than a closed pipe.
  [[nodiscard]] bool output_failed() const;

  /// The next line without its end. Nothing at the end of input, or once cancelled.
  [[nodiscard]] std::optional<std::string> read_line();
  /// As `read_line`, but a terminal does not show what is typed.
  [[nodiscard]] std::optional<std::string> read_secret_line();
  [[nodiscard]] std::optional<char> read_byte();
  /// All the input that is left.
  [[nodiscard]] std::string read_rest();

  [[nodiscard]] bool input_is_terminal() const;
  [[nodiscard]] bool output_is_terminal() const;
  /// In columns; 78 if the stream is not a terminal.
  [[nodiscard]] std::size_t output_width() const;
  /// In rows; 24 if the stream is not a terminal.
  [[nodiscard]] std::size_t output_height() const;

 private:
  /// Adds to `unread_`. False at the end of input, or once cancelled.
  bool read_more();
  /// Writes to standard output, between erasing the status and drawing it. Needs `writing_`.
  void write_above_status(std::string_view text);

  Streams streams_;
  const Cancellation& cancellation_;
  std::string unread_;
  std::size_t unread_start_ = 0;

  mutable std::mutex writing_;  // Keeps each text whole, and guards the rest.
  int output_error_ = 0;
  std::string status_;  // With its escape codes.
  bool status_drawn_ = false;
  bool line_is_open_ = false;  // As after a prompt, which the status must not touch.
};

}  // namespace loam::cli

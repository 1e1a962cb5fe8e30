#pragma once

#include <chrono>
#include <condition_variable>
#include <deque>
#include <mutex>
#include <optional>
#include <string>

#include "base/file.h"
#include "base/line_splitter.h"
#include "base/os/streams.h"
#include "base/thread.h"

namespace loam::wire {

/// Reads a provider's output for as long as it lives, because a full pipe would freeze it.
/// Keeps the handshake, and what is needed to explain a crash. Thread-safe.
class OutputDrain {
 public:
  /// `log`, if there is one, gets every line but the handshake.
  OutputDrain(Descriptor output, Descriptor errors, LineSplitter::Sink log);
  ~OutputDrain();

  /// Nothing if the output ends, or the time passes, before a line comes.
  [[nodiscard]] std::optional<std::string> first_line(std::chrono::milliseconds patience);
  /// Reads what is already in the pipes, and stops. For after the process has ended: its children
  /// may hold the pipes open for ever.
  void finish();
  /// The start of a Go panic, or else the last lines of standard error. Without log lines, which
  /// may hold secrets.
  [[nodiscard]] std::string last_words() const;

 private:
  void read_until_finished();
  void take_output_line(std::string_view line);
  void take_error_line(std::string_view line);

  Descriptor output_;
  Descriptor errors_;
  os::Wakeup finish_request_;
  LineSplitter::Sink log_;

  mutable std::mutex mutex_;  // Guards the rest.
  std::condition_variable changed_;
  std::optional<std::string> first_line_;
  std::deque<std::string> kept_lines_;
  bool panicked_ = false;
  bool output_ended_ = false;
  bool finished_ = false;

  Thread reader_;
};

}  // namespace loam::wire

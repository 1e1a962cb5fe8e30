#pragma once

#include <chrono>
#include <condition_variable>
#include <functional>
#include <map>
#include <mutex>
#include <string>
#include <thread>

#include "event/event.h"
#include "render/counts.h"

namespace loam::render {

/// How progress lines tell an object apart: `id=i-123`. Empty if nothing does.
struct Label {
  std::string key;
  std::string value;

  /// The object's `id`; when an operation starts, its name serves too.
  static Label of(const event::Event& event);
  /// ` [id=i-123]`, or nothing.
  [[nodiscard]] std::string suffix() const;
};

/// The words for an operation that starts, goes on and ends.
struct Phrases {
  std::string_view start;
  std::string_view still;
  std::string_view noun;  // To go before "complete" or "errored".
};
/// Empty unless the event belongs to an operation that takes time.
[[nodiscard]] Phrases phrases_for(const event::Event& event);
[[nodiscard]] bool starts_operation(event::Kind kind);

/// `1m5s`
[[nodiscard]] std::string duration_text(std::chrono::seconds elapsed);

/// Times the operations that are running, and counts those that succeeded. Thread-safe.
class Progress {
 public:
  using Clock = std::chrono::steady_clock;
  struct Operation {
    address::Instance address;
    std::string deposed;
    plan::Action action = plan::Action::no_op;
    Label label;
    std::string_view still;
    Clock::time_point started;
    Clock::time_point next_reminder;
  };
  using Reminder = std::function<void(const Operation&, std::chrono::seconds elapsed)>;

  /// `remind` is called from a thread that the first operation starts, never after its end.
  Progress(std::chrono::milliseconds interval, Reminder remind)
      : interval_(interval), remind_(std::move(remind)) {}
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;
  ~Progress();

  /// For an event that ends an operation, gives how long it took.
  std::chrono::seconds track(const event::Event& event);
  [[nodiscard]] Counts counts() const;

 private:
  void remind_until_stopped();

  const std::chrono::milliseconds interval_;
  const Reminder remind_;

  mutable std::mutex mutex_;
  std::condition_variable stop_signal_;
  std::map<std::pair<address::Instance, std::string>, Operation> running_;
  Counts counts_;
  bool stopped_ = false;
  std::thread timer_;
};

}  // namespace loam::render

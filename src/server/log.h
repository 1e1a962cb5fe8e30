#pragma once

#include <cstdint>
#include <functional>
#include <initializer_list>
#include <mutex>
#include <string_view>
#include <utility>
#include <variant>

namespace loam::server {

/// Writes one JSON object a line: `time`, `level`, `event` and the fields. Thread-safe.
/// Give it names and numbers, never a body, a query, a header, an input or a run's output.
class Log {
 public:
  struct Field {
    std::string_view name;
    std::variant<std::string_view, std::int64_t> value;  // Empty text is left out.
  };
  using Fields = std::initializer_list<Field>;
  /// Gets one line at a time, with its line end.
  using Sink = std::function<void(std::string_view line)>;

  explicit Log(Sink sink) : sink_(std::move(sink)) {}

  /// `log.info("run.started", {{"run", name}, {"attempt", attempt}})`
  void info(std::string_view event, Fields fields = {}) { write("info", event, fields); }
  void warning(std::string_view event, Fields fields = {}) { write("warning", event, fields); }
  void error(std::string_view event, Fields fields = {}) { write("error", event, fields); }

 private:
  void write(std::string_view level, std::string_view event, Fields fields);

  std::mutex mutex_;
  Sink sink_;
};

}  // namespace loam::server

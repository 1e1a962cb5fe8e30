#pragma once

#include <memory>
#include <mutex>
#include <optional>
#include <string>

#include "wire/channel.h"
#include "wire/plugin_process.h"

namespace loam::wire {

/// The way to one running provider. Destroying it kills a process that it started.
class Connection {
 public:
  /// Starts the process and returns at once. A failure is reported by `open`.
  explicit Connection(Launch launch);
  /// For a provider that someone else runs, and that outlives the connection.
  explicit Connection(Endpoint endpoint);

  /// Waits until calls can be made. Does nothing if they can already. Not thread-safe; the rest is.
  /// The failure is one or more sentences about "it", with a lower-case start.
  [[nodiscard]] std::optional<Failure> open();

  /// If the process has died, the failure tells how, in the same form as `open`.
  CallResult call(Method method, const std::string& request,
                  std::optional<std::chrono::milliseconds> time_limit = std::nullopt);
  [[nodiscard]] int protocol() const { return endpoint_.protocol; }

  /// Asks the process to end, and kills it if it does not.
  void shut_down();
  void kill();

 private:
  void start_process(const std::string& client_certificate);
  [[nodiscard]] std::shared_ptr<PluginProcess> process() const;
  [[nodiscard]] std::optional<Failure> read_handshake();
  [[nodiscard]] std::optional<Failure> connect_to_process();

  std::optional<Launch> launch_;
  Endpoint endpoint_;
  Failure start_failure_;

  mutable std::mutex mutex_;  // Guards the next two, because `kill` may come during `open`.
  std::shared_ptr<PluginProcess> process_;
  bool killed_ = false;

  std::optional<Channel> channel_;
};

}  // namespace loam::wire

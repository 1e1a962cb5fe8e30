#pragma once

#include <chrono>
#include <condition_variable>
#include <cstdint>
#include <map>
#include <mutex>

namespace loam::server::http {

/// What each open connection is doing, so that a client cannot hold one for ever by sending a byte
/// now and then, and so that a shutdown can wait for answers. Thread-safe.
class Connections {
 public:
  enum class Phase : std::uint8_t { awaiting_head, reading_body, answering };

  /// The socket must stay open until `remove`.
  void enter(int socket, Phase phase);
  void remove(int socket);
  /// Shuts down those that have been in this phase for longer than `limit`.
  void cut_overdue(Phase phase, std::chrono::seconds limit);
  /// Until no connection has a request under way, or for `limit`.
  void await_quiet(std::chrono::seconds limit);

 private:
  struct Progress {
    Phase phase;
    std::chrono::steady_clock::time_point since;
  };

  std::mutex mutex_;
  std::condition_variable changed_;
  std::map<int, Progress> open_;
};

}  // namespace loam::server::http

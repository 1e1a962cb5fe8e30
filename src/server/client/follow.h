#pragma once

#include <chrono>
#include <functional>
#include <string>
#include <string_view>

#include "base/cancellation.h"
#include "server/client/client.h"

namespace loam::server::client {

/// Watches runs, also across a restart of the server.
class Follower {
 public:
  /// Both get text that is safe for a terminal.
  struct Listener {
    std::function<void(std::string_view)> log;
    std::function<void(std::string_view)> notice;  // A line on why nothing is happening.
  };

  Follower(const Client& client, const Cancellation& cancellation, Listener listener);

  /// Passes on what a preview or revision has logged so far.
  void read_log(const std::string& run);
  /// Leaves that out from what follows.
  void skip_log(const std::string& run);
  /// Passes on its log until it has ended or waits for approval.
  void follow_log(const std::string& run);
  /// The same for an operation's run. Gives the operation as it is then.
  [[nodiscard]] JsonDocument follow(JsonDocument operation);

 private:
  struct Piece {
    std::string text;
    bool done = false;
  };

  [[nodiscard]] Piece next_piece(const std::string& run, bool wait);
  [[nodiscard]] JsonDocument patient_get(const std::string& path, const net::Fields& query = {});
  void pause(std::chrono::milliseconds time) const;

  const Client& client_;
  const Cancellation& cancellation_;
  Listener listener_;
  std::string offset_ = "0";
  bool has_answered_ = false;
};

[[nodiscard]] bool waits_for_approval(const Json& operation);

}  // namespace loam::server::client

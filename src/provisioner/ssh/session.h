#pragma once

#include <chrono>
#include <list>
#include <memory>
#include <optional>
#include <string>

#include "base/cancellation.h"
#include "base/line_splitter.h"
#include "base/thread.h"
#include "provisioner/ssh/credentials.h"
#include "provisioner/ssh/relay.h"

namespace loam::provisioner::ssh {

/// A login on one machine. Everything throws `std::runtime_error`, on cancellation too.
/// Not thread-safe.
class Session {
 public:
  /// `socket` is connected to the host, and `patience` bounds each step of logging in.
  Session(Descriptor socket, const Credentials& credentials, std::chrono::milliseconds patience,
          const Cancellation& cancellation);
  ~Session();

  /// Lets the commands that follow use the SSH agent at `path`.
  void forward_agent(std::string path) { agent_socket_ = std::move(path); }

  /// Runs a command on a terminal to its end. Throws unless it succeeds.
  void run(const std::string& command, const LineSplitter::Sink& output);
  /// Starts a command without a terminal, for the caller to talk to.
  [[nodiscard]] Channel start(const std::string& command);

  /// A socket that leads from this machine to another. The session then serves only that.
  [[nodiscard]] Descriptor tunnel_to(const Host& host);

 private:
  /// The library's session. It gets a copy of the socket, which some releases close and some not.
  class Handle {
   public:
    explicit Handle(int socket);
    Handle(const Handle&) = delete;
    Handle& operator=(const Handle&) = delete;
    ~Handle();
    [[nodiscard]] ssh_session get() const { return session_; }

   private:
    ssh_session session_;
    int socket_;
    int copy_;
  };

  void require(bool worked, std::string_view action) const;
  void set_patience(std::chrono::milliseconds patience);
  [[nodiscard]] Channel open_channel();
  [[nodiscard]] bool pump_relays();
  void wait_for_traffic() const;
  static ssh_channel accept_agent_channel(ssh_session session, void* self);

  Descriptor socket_;
  Cancellation::Subscription interruption_;
  ssh_callbacks_struct callbacks_{};
  Handle handle_;
  std::string agent_socket_;
  std::list<Relay> relays_;
  std::optional<Thread> tunnel_;
};

}  // namespace loam::provisioner::ssh

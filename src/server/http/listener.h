#pragma once

#include <chrono>
#include <memory>
#include <string>

#include "base/os/listening.h"
#include "server/http/message.h"

namespace loam::server::http {

struct ListenerOptions {
  std::string certificate;  // PEM, with its chain. Empty for plain HTTP.
  std::string private_key;  // PEM.
  unsigned connections = 1000;
  unsigned connections_per_address = 250;
  /// For a request's head, from the connection or the answer before it; and for any silence.
  std::chrono::seconds head_time{60};
  std::chrono::seconds body_time{600};
  std::chrono::seconds shutdown_time{20};
};

/// Serves HTTP/1.1 with libmicrohttpd, on a thread for each connection, so handlers may block.
class Listener {
 public:
  /// Throws `std::runtime_error` if the library is missing, or the certificate or key is unusable.
  Listener(os::BoundSocket socket, ListenerOptions options, Handler handler);
  Listener(const Listener&) = delete;
  Listener& operator=(const Listener&) = delete;
  /// Takes no more connections, and gives the requests under way `shutdown_time` to end.
  ~Listener();

 private:
  class Daemon;
  std::unique_ptr<Daemon> daemon_;
};

}  // namespace loam::server::http

#include "provisioner/ssh/socket.h"

#include <fmt/core.h>
#include <netdb.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <sys/socket.h>

#include <cerrno>
#include <cstring>
#include <memory>
#include <stdexcept>

namespace loam::provisioner::ssh {
namespace {

/// Zero, or why it failed.
int connect_within(int socket, const addrinfo& address, std::chrono::milliseconds patience,
                   const Cancellation& cancellation) {
  if (::connect(socket, address.ai_addr, address.ai_addrlen) == 0) return 0;
  if (errno != EINPROGRESS) return errno;
  const Cancellation::Subscription abort(cancellation, [socket] { ::shutdown(socket, SHUT_RDWR); });
  pollfd watched{socket, POLLOUT, 0};
  if (::poll(&watched, 1, static_cast<int>(patience.count())) <= 0) return ETIMEDOUT;
  int error = 0;
  socklen_t size = sizeof error;
  ::getsockopt(socket, SOL_SOCKET, SO_ERROR, &error, &size);
  return error;
}

/// A script that reboots its machine must not leave us waiting for ever.
void probe_when_idle(int socket) {
  const auto set = [socket](int level, int option, int value) {
    ::setsockopt(socket, level, option, &value, sizeof value);
  };
  set(SOL_SOCKET, SO_KEEPALIVE, 1);
  set(IPPROTO_TCP, TCP_KEEPIDLE, 10);
  set(IPPROTO_TCP, TCP_KEEPINTVL, 10);
  set(IPPROTO_TCP, TCP_KEEPCNT, 12);
  set(IPPROTO_TCP, TCP_NODELAY, 1);
}

}  // namespace

Descriptor connect_to_host(const std::string& host, int port, std::chrono::milliseconds patience,
                           const Cancellation& cancellation) {
  const addrinfo wanted{.ai_socktype = SOCK_STREAM};
  addrinfo* found = nullptr;
  if (const int error =
          ::getaddrinfo(host.c_str(), std::to_string(port).c_str(), &wanted, &found)) {
    throw std::runtime_error(fmt::format("cannot find {}: {}", host, ::gai_strerror(error)));
  }
  const std::unique_ptr<addrinfo, void (*)(addrinfo*)> addresses(found, ::freeaddrinfo);
  int error = 0;
  for (const addrinfo* address = found; address != nullptr; address = address->ai_next) {
    Descriptor socket(::socket(address->ai_family, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0));
    error = socket ? connect_within(socket.get(), *address, patience, cancellation) : errno;
    if (error != 0) continue;
    probe_when_idle(socket.get());
    return socket;
  }
  throw std::runtime_error(
      fmt::format("cannot connect to {}:{}: {}", host, port, std::strerror(error)));
}

}  // namespace loam::provisioner::ssh

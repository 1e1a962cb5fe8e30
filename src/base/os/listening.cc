#include "base/os/listening.h"

#include <arpa/inet.h>
#include <fmt/core.h>
#include <netdb.h>
#include <netinet/in.h>
#include <sys/socket.h>

#include <array>
#include <charconv>
#include <cstdint>
#include <memory>
#include <stdexcept>

#include "base/strings.h"

namespace loam::os {
namespace {

using AddressList = std::unique_ptr<addrinfo, decltype(&::freeaddrinfo)>;

AddressList look_up(std::string_view address) {
  const std::size_t colon = address.rfind(':');
  const std::string port(address.substr(colon + 1));
  std::uint16_t number = 0;
  const auto [end, problem] = std::from_chars(port.data(), port.data() + port.size(), number);
  if (colon == std::string_view::npos || problem != std::errc() || *end != '\0') {
    throw std::invalid_argument(fmt::format("{} does not end in a port.", quote(address)));
  }
  std::string host(address.substr(0, colon));
  if (host.starts_with('[') && host.ends_with(']')) host = host.substr(1, host.size() - 2);
  if (host.empty()) host = "0.0.0.0";
  if (host == "localhost") host = "127.0.0.1";

  const addrinfo hints{.ai_flags = AI_NUMERICSERV, .ai_socktype = SOCK_STREAM};
  addrinfo* found = nullptr;
  if (const int error = ::getaddrinfo(host.c_str(), port.c_str(), &hints, &found)) {
    throw std::invalid_argument(
        fmt::format("{} is not an address: {}.", quote(host), ::gai_strerror(error)));
  }
  return {found, ::freeaddrinfo};
}

}  // namespace

std::string host_text(const sockaddr& address) {
  const void* host = &reinterpret_cast<const sockaddr_in&>(address).sin_addr;
  if (address.sa_family == AF_INET6) {
    host = &reinterpret_cast<const sockaddr_in6&>(address).sin6_addr;
  }
  std::array<char, INET6_ADDRSTRLEN> text{};
  ::inet_ntop(address.sa_family, host, text.data(), text.size());
  return text.data();
}

void start_listening(const BoundSocket& socket) {
  if (::listen(socket.descriptor.get(), SOMAXCONN) != 0)
    throw_io_error("listen on", socket.authority);
}

BoundSocket bind_socket(std::string_view address) {
  const AddressList found = look_up(address);
  Descriptor socket(::socket(found->ai_family, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0));
  const int on = 1;
  sockaddr_in6 bound{};  // Large enough for IPv4, which has its port in the same place.
  auto* generic = reinterpret_cast<sockaddr*>(&bound);
  socklen_t size = sizeof bound;
  if (!socket || ::setsockopt(socket.get(), SOL_SOCKET, SO_REUSEADDR, &on, sizeof on) != 0 ||
      ::bind(socket.get(), found->ai_addr, found->ai_addrlen) != 0 ||
      ::getsockname(socket.get(), generic, &size) != 0) {
    throw_io_error("listen on", address);
  }
  const std::string host = host_text(*generic);
  const bool is_ipv6 = found->ai_family == AF_INET6;
  const auto with_port = [&](const std::string& name) {
    return fmt::format("{}:{}", is_ipv6 ? '[' + name + ']' : name, ntohs(bound.sin6_port));
  };
  const std::string loopback = is_ipv6 ? "::1" : "127.0.0.1";
  return {.descriptor = std::move(socket),
          .authority = with_port(host),
          .local_authority = with_port(host == "0.0.0.0" || host == "::" ? loopback : host),
          .is_loopback = host.starts_with("127.") || host == "::1"};
}

}  // namespace loam::os

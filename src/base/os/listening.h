#pragma once

#include <string>
#include <string_view>

#include "base/file.h"

struct sockaddr;

namespace loam::os {

/// A TCP port that is bound, and takes no connections yet.
struct BoundSocket {
  Descriptor descriptor;
  std::string authority;        // "127.0.0.1:8420", with the port that was picked.
  std::string local_authority;  // The same, with loopback in place of "every address".
  bool is_loopback = false;
};

/// `address` is "HOST:PORT", "[IPV6]:PORT", or ":PORT" for every IPv4 address. Port 0 picks a free
/// one. Throws `std::invalid_argument` if it is malformed, and `std::system_error` if it is taken.
[[nodiscard]] BoundSocket bind_socket(std::string_view address);
/// Throws `std::system_error` if another has begun to listen there meanwhile.
void start_listening(const BoundSocket& socket);

/// The IP address, without the port.
[[nodiscard]] std::string host_text(const sockaddr& address);

}  // namespace loam::os

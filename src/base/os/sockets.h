#pragma once

#include <array>
#include <chrono>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "base/cancellation.h"
#include "base/file.h"

namespace loam::os {

/// Four or sixteen bytes, or none if the text is no IP address.
[[nodiscard]] std::string ip_address_bytes(const std::string& text);

/// Throws `std::runtime_error` if no address of the host answers in time, or on cancellation.
[[nodiscard]] Descriptor connect_to_host(const std::string& host, int port,
                                         std::chrono::milliseconds patience,
                                         const Cancellation& cancellation);
/// Empty if nothing listens at `path`.
[[nodiscard]] Descriptor connect_unix_socket(const std::string& path);
/// Two sockets that are connected to each other.
[[nodiscard]] std::optional<std::array<Descriptor, 2>> socket_pair();
/// Whether the process at the other end of a Unix socket runs as our own user.
[[nodiscard]] bool is_peer_own_user(int socket);

/// Empty if the port is taken.
[[nodiscard]] Descriptor listen_on_loopback(int port);
/// Empty if nobody is waiting. The new socket does not block.
[[nodiscard]] Descriptor accept_connection(int listener);

/// As `read_some`, but never waits.
[[nodiscard]] std::optional<std::string_view> receive_now(int socket, std::span<char> buffer);
/// Whether all of it was taken. A socket that does not block takes only what it has room for.
bool send_bytes(int socket, std::string_view bytes);

/// Ends the waits of other threads on the socket, which stays open.
void stop_receiving(int socket);
void stop_all_traffic(int socket);

}  // namespace loam::os

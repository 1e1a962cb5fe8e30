#pragma once

#include <functional>
#include <optional>
#include <string>

namespace loam::test_provider {

struct ServerOptions {
  int protocol = 6;
  bool use_tcp = false;
  int largest_request = -1;  // In bytes; -1 for no limit.
  std::string socket_folder;
  std::string client_certificate;  // Empty for plaintext.
};

/// The reply to a request, or nothing for "not implemented". Each call has a thread of its own.
using Handler =
    std::function<std::optional<std::string>(const std::string& path, const std::string& request)>;

/// Prints the handshake and serves for ever.
[[noreturn]] void serve(const ServerOptions& options, const Handler& handler);

}  // namespace loam::test_provider

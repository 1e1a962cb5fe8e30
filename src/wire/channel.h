#pragma once

#include <chrono>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>

#include "base/file.h"
#include "wire/identity.h"
#include "wire/protocol.h"

namespace loam::wire {

struct CallFailure {
  enum class Kind : std::uint8_t { disconnected, unimplemented, other };
  Kind kind = Kind::other;
  std::string message;
};
using CallResult = Expected<std::string, CallFailure>;

/// A gRPC connection that carries encoded messages. It keeps gRPC's headers, which are slow to
/// compile, in one file. Thread-safe.
class Channel {
 public:
  /// Starts gRPC's threads if nothing has yet, for a caller that would otherwise be idle.
  static void warm_up();

  /// Plaintext over a connected, non-blocking socket.
  explicit Channel(Descriptor socket);
  /// Mutual TLS as `identity` if the endpoint has a certificate, else plaintext.
  Channel(const Endpoint& endpoint, const Identity& identity);
  ~Channel();

  CallResult call(const std::string& path, const std::string& request,
                  std::optional<std::chrono::milliseconds> time_limit = std::nullopt);

  /// Reads a stream in the background, until it ends or the channel does. At most once.
  void follow(std::string path, std::function<void(const std::string& message)> receive);

 private:
  struct Parts;
  std::unique_ptr<Parts> parts_;
};

}  // namespace loam::wire

#pragma once

#include <string>

namespace loam::wire {

/// One side of mutual TLS, in PEM.
struct Identity {
  std::string certificate;
  std::string key;
};

/// A new self-signed certificate for `localhost`, good for a client or a server.
[[nodiscard]] Identity make_identity();

}  // namespace loam::wire

#pragma once

#include <string>

namespace loam::wire {

/// One side of mutual TLS, in PEM.
struct Identity {
  std::string certificate;
  std::string key;
};

/// A new self-signed certificate, good for a client or a server of `names`, which are written as
/// in OpenSSL's `subjectAltName`.
[[nodiscard]] Identity make_identity(const char* names = "DNS:localhost");

}  // namespace loam::wire

#pragma once

#include <cstddef>
#include <functional>
#include <optional>
#include <string>
#include <string_view>

#include "net/url.h"

namespace loam::server::http {

/// All of a request but its body.
struct Request {
  std::string method;
  std::string path;   // Still percent-encoded.
  net::Fields query;  // Decoded.
  net::Fields headers;
  std::string peer;  // The client's IP address.

  [[nodiscard]] std::string header(std::string_view name) const {
    return net::field(headers, name);
  }
  [[nodiscard]] std::string parameter(std::string_view name) const {
    return net::field(query, name);
  }
};

struct Response {
  int status = 200;
  std::string content_type;
  std::string body;
  net::Fields headers;
};

/// What to do with a request whose head has come.
struct Reception {
  /// No more than this is ever held. Zero suits a request that will be refused anyway.
  std::size_t body_limit = 0;
  /// Gets the body, or nothing if it is over the limit. Not called if the client goes away first.
  std::function<Response(std::optional<std::string> body)> answer;
};

/// Called on many threads at once. The request lives until its answer has been given.
using Handler = std::function<Reception(const Request&)>;

}  // namespace loam::server::http

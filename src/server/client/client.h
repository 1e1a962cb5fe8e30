#pragma once

#include <cstddef>
#include <string>
#include <string_view>

#include "base/json.h"
#include "net/http.h"

namespace loam::server::client {

struct Paging {
  std::string filter;
  std::string order_by;
  std::size_t page_size = 0;  // Zero leaves it to the server.
  std::size_t limit = 0;      // Zero for all.
};

/// Whether a secret may go to this address: by HTTPS, or without leaving the machine.
[[nodiscard]] bool keeps_secrets(const net::Url& url);

/// Calls a server's REST API. A `path` is a record's name, perhaps with a verb or a collection.
/// Throws the server's `Refusal`, or `net::HttpError` if there is no answer. It follows no
/// redirect, so the token goes to `server` alone.
class Client {
 public:
  Client(const net::Url& server, std::string token, net::HttpOptions options);

  [[nodiscard]] JsonDocument get(const std::string& path, const net::Fields& query = {}) const;
  /// Gives a null if there is no such record.
  [[nodiscard]] JsonDocument find(const std::string& name) const;
  /// An array of the member `key` of all pages.
  [[nodiscard]] JsonDocument list(const std::string& path, std::string_view key,
                                  const Paging& paging) const;
  /// For what may be done twice without harm.
  JsonDocument post(const std::string& path, std::string body = "{}") const;
  /// Gives an operation. All attempts carry one `requestId`, so that it starts only once.
  [[nodiscard]] JsonDocument start(std::string method, const std::string& path,
                                   net::Fields query = {}, std::string body = {}) const;
  /// Gives the name of the upload.
  [[nodiscard]] std::string upload(const std::string& location, std::string archive) const;

  /// A `signedUri` carries its own authority, so these send no token.
  [[nodiscard]] std::string read_link(std::string_view link) const;
  void write_link(std::string_view link, std::string bytes) const;

  /// Where the web interface shows a record.
  [[nodiscard]] std::string page_of(std::string_view name) const;

 private:
  [[nodiscard]] JsonDocument call(net::Request request, const net::Fields& query) const;
  [[nodiscard]] std::string exchange(net::Request request) const;

  std::string base_;  // Without a final slash.
  std::string token_;
  net::HttpClient http_;
};

}  // namespace loam::server::client

#pragma once

#include <cstdint>
#include <initializer_list>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include "http_server/http_server.h"
#include "server_forge/site.h"

// A `Site` as GitHub and GitLab show it, by their API references. Only what Loam uses is there.
namespace loam::test {

inline constexpr const char* forge_token = "token-for-the-api";
inline constexpr const char* webhook_secret = "secret-of-the-webhook";

struct Delivery {
  net::Fields headers;
  std::string body;
};

/// A request that the forge's documents do not allow. It fails the test.
class Misuse : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

[[nodiscard]] HttpReply answer_as_github(Site& site, const HttpRequest& request);
[[nodiscard]] HttpReply answer_as_gitlab(Site& site, const HttpRequest& request);
[[nodiscard]] Delivery github_delivery(const Site& site, const Site::Event& event);
[[nodiscard]] Delivery gitlab_delivery(const Site& site, const Site::Event& event);

/// Matches a request against the routes of one API.
class Router {
 public:
  Router(const HttpRequest& request, std::string prefix)
      : request_(request), prefix_(std::move(prefix)) {}

  /// `pattern` is such as "GET /pulls/*". A last `*` takes slashes too if it is doubled.
  /// Throws `Misuse` if it matches, and the query has more than `parameters`.
  bool is(std::string_view pattern, std::initializer_list<std::string_view> parameters = {});
  /// What a `*` stood for, decoded.
  [[nodiscard]] const std::string& text(std::size_t index) const { return captured_.at(index); }
  [[nodiscard]] std::int64_t number(std::size_t index) const { return std::stoll(text(index)); }
  /// The strings of the JSON body. Throws `Misuse` if it has more than `names`.
  [[nodiscard]] net::Fields body(std::initializer_list<std::string_view> names) const;
  /// The asked page of JSON `items`, with a `Link` to the next one.
  [[nodiscard]] HttpReply page(const std::vector<std::string>& items, std::size_t usual_size) const;

 private:
  const HttpRequest& request_;
  std::string prefix_;
  std::vector<std::string> captured_;
};

void insist(bool truth, const std::string& otherwise);
/// An empty text is null.
[[nodiscard]] std::string json_text(std::string_view text);
[[nodiscard]] std::string json_list(const std::vector<std::string>& items);
[[nodiscard]] std::string time_of(const Site::Pull& pull);
[[nodiscard]] HttpReply not_found();

}  // namespace loam::test

#pragma once

#include <chrono>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>

#include "base/json.h"
#include "net/http.h"

// What the clients of GitHub and GitLab share.
namespace loam::server::forge {

struct Hint;

/// Sends each request once, as a repeated POST could make a second comment: it is the chore that
/// is tried again. After a `RateLimited`, it sends nothing until the wait is over.
class RestApi {
 public:
  RestApi(std::string url, net::Fields headers, net::HttpOptions options);

  /// Gives the reply whatever its status. `fields` make the JSON body.
  [[nodiscard]] net::Response send(const std::string& method, const std::string& path,
                                   const net::Fields& fields = {});
  [[nodiscard]] JsonDocument get(const std::string& path);
  /// Nothing for a 404.
  [[nodiscard]] std::optional<JsonDocument> find(const std::string& path);
  /// Goes through every page of a list.
  void visit(const std::string& path, net::Fields query,
             const std::function<void(const Json& item)>& each);

 private:
  std::string url_;
  net::Fields headers_;
  net::HttpClient client_;
  std::chrono::steady_clock::time_point silent_until_;
};

/// Throws `ForgeError` unless the reply is a success with a JSON body.
JsonDocument accepted(const net::Response& reply);
/// The same for the edit of a comment, but false if that is gone or is somebody else's.
[[nodiscard]] bool was_edited(const net::Response& reply);

[[nodiscard]] std::string text_of(const Json& json);
/// Zero for what is no whole number.
[[nodiscard]] std::int64_t number_of(const Json& json);
/// Throws `ForgeError` unless it is a whole commit id.
[[nodiscard]] std::string commit_of(const Json& json);
/// "main" for "refs/heads/main"; nothing for a tag or any other ref.
[[nodiscard]] std::optional<std::string> branch_of_ref(std::string_view ref);
/// Both forges word the event of a push alike. False unless it is to a branch.
[[nodiscard]] bool read_push(const Json& payload, Hint& hint);

}  // namespace loam::server::forge

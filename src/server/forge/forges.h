#pragma once

#include <chrono>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "base/cancellation.h"
#include "base/environment.h"
#include "net/url.h"
#include "server/service/call.h"

namespace loam::server {
class Log;
}

// Previews for pull requests and revisions for merges, on GitHub and GitLab.
namespace loam::server::forge {

/// How one forge and this server prove themselves to each other.
struct Access {
  std::string url;  // Of its pages, with no slash at the end: "https://github.com".
  std::string token;
  std::string webhook_secret;
};

struct Options {
  std::optional<Access> github;
  std::optional<Access> gitlab;
  std::string public_url;   // Of the web interface, for links. May be empty.
  Environment environment;  // For proxies and certificates.
  /// Before a chore that failed is tried again. It doubles each time.
  std::chrono::milliseconds first_retry{2000};
};

struct Receipt {
  int status = 0;
  std::string text;
};

/// Thread-safe. Any number of servers may run one on the same store.
class Forges {
 public:
  Forges(Store& store, const Policy& policy, Options options, Log& log);
  Forges(const Forges&) = delete;
  Forges& operator=(const Forges&) = delete;
  ~Forges();

  /// Checks a webhook and stores it for `run`. `kind` is "github" or "gitlab".
  [[nodiscard]] Receipt receive(std::string_view kind, const net::Fields& headers,
                                std::string_view body);
  /// Does chores until it is cancelled.
  void run(const Cancellation& cancellation);

 private:
  class Implementation;
  std::unique_ptr<Implementation> self_;
};

}  // namespace loam::server::forge

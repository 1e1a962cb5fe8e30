#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "server_forge/dialect.h"

namespace loam::test {

/// GitHub or GitLab on loopback, with the one repository "acme/infra". Thread-safe.
class ForgeMock {
 public:
  /// Stands between the API and its caller. It may call `answer`, and change what that gives.
  using Fault =
      std::function<HttpReply(const HttpRequest&, const std::function<HttpReply()>& answer)>;

  /// Holds the API still for as long as it lives.
  struct Held {
    std::unique_lock<std::mutex> lock;
    Site* site;
    Site* operator->() const { return site; }
  };

  /// `kind` is "github" or "gitlab".
  explicit ForgeMock(std::string kind);

  [[nodiscard]] std::string url() const { return server_.url(); }
  [[nodiscard]] std::vector<HttpRequest> requests() const { return server_.requests(); }
  /// `forge->push(…)` calls the site, and must be the only use of the mock in its expression.
  Held operator->() { return {std::unique_lock(mutex_), &site_}; }
  void set_fault(Fault fault);

  /// The webhooks of what has happened since the last call, in order.
  [[nodiscard]] std::vector<Delivery> take_deliveries();
  /// The bodies of the token's comments.
  [[nodiscard]] std::vector<std::string> comments(std::int64_t pull);
  /// The same, but it fails the test if there are several. Empty if there is none.
  [[nodiscard]] std::string comment(std::int64_t pull);
  /// The last one. Its state is empty if there is none.
  [[nodiscard]] Site::Status status(const std::string& commit, const std::string& name);
  [[nodiscard]] std::string head(std::int64_t pull);

 private:
  HttpReply handle(const HttpRequest& request);

  const std::string kind_;
  std::mutex mutex_;  // Guards the next three.
  Site site_;
  Fault fault_;
  std::size_t delivered_ = 0;
  HttpServer server_;
};

}  // namespace loam::test

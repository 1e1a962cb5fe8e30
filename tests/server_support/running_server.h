#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "archive_writer/archive_writer.h"
#include "base/json.h"
#include "base/process.h"
#include "net/http.h"
#include "server/store/store.h"
#include "support/support.h"

namespace loam::test {

/// The path of the default project and location.
inline const std::string api_location = "/v1/projects/default/locations/local";

struct ApiReply : net::Response {
  std::optional<JsonDocument> document;

  /// The body, or the node at a path such as "metadata.step" or "deployments.0.name". A null node
  /// if there is none. It lives as long as this reply.
  [[nodiscard]] const Json& at(std::string_view path = {}) const;
  [[nodiscard]] std::string text(std::string_view path) const {
    return std::string(at(path).text());
  }
};

/// Polls for up to three minutes, then throws, naming `what`.
void wait_until(std::string_view what, const std::function<bool()>& condition);

/// A test program that uses this needs `USES test_running_server`.
/// The real `loam serve` on a free port of loopback, killed when this is destroyed. It has no rate
/// limit unless the flags set one. Its only source of providers is a mirror with
/// `example.com/loam/test`, and its proxy is dead. Thread-safe, but for stopping it.
class RunningServer {
 public:
  struct Options {
    /// As `DatabaseTest` has them. With no data folder, it gets one of its own.
    server::StoreOptions store;
    std::vector<std::string> flags;
    Environment environment;  // Added to the usual one.
  };

  /// Throws, with what it printed, unless it comes to listen.
  explicit RunningServer(Options options = {});

  [[nodiscard]] const std::string& url() const { return url_; }
  [[nodiscard]] const std::string& data_directory() const { return options_.store.data_directory; }
  [[nodiscard]] const std::string& admin_token() const { return admin_token_; }
  /// `role` is such as "viewer".
  [[nodiscard]] std::string make_token(std::string_view role) const;

  /// `target` is a path, a record's name, or a whole URL. With no `token`, the admin's is sent;
  /// with an empty one, none. It is tried once, and follows no redirect.
  [[nodiscard]] ApiReply call(std::string method, std::string_view target, std::string body = {},
                              const std::optional<std::string>& token = std::nullopt,
                              net::Fields headers = {}) const;
  [[nodiscard]] ApiReply get(std::string_view target) const { return call("GET", target); }
  /// Waits for the operation that a call answered with, and gives it. Throws if it was refused.
  ApiReply await(const ApiReply& started) const;
  /// Gives the name for `uploadSource.upload`.
  [[nodiscard]] std::string upload(const std::vector<Member>& files) const;

  /// For other processes of `loam`: this server's, with `LOAM_SERVER` and `LOAM_TOKEN`.
  [[nodiscard]] Environment client_environment() const;
  /// Runs `loam` with that environment, in `directory` or else in an empty folder.
  ProcessResult run_loam(std::vector<std::string> arguments,
                         const std::string& directory = {}) const;
  [[nodiscard]] static std::string program();

  /// Its standard output and errors so far.
  [[nodiscard]] std::string output() const { return folder_.read("server.log"); }
  void send_signal(int signal) const;
  /// Sends SIGTERM, and waits.
  ExitStatus stop();
  void kill();

 private:
  void await_listening();

  TemporaryDirectory folder_;
  Options options_;
  std::optional<Process> process_;
  std::string url_;
  std::string admin_token_;
  net::HttpClient client_;
};

}  // namespace loam::test

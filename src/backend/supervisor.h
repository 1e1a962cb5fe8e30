#pragma once

#include <cstdint>
#include <memory>
#include <set>
#include <string>
#include <string_view>

#include "base/environment.h"
#include "net/http.h"

// A worker of the deployment server supervises the commands that it starts: they keep their journal
// with it, and their state too unless they have a backend, and they report to it what they found.
// Both sides are the same program, so the protocol has no versions.
namespace loam::backend {

/// The variables that put a command under supervision.
namespace run_variable {
inline constexpr const char* url = "LOAM_RUN_URL";
inline constexpr const char* token = "LOAM_RUN_TOKEN";
/// What is in this folder is lost when the run ends.
inline constexpr const char* folder = "LOAM_RUN_FOLDER";
/// The supervised root module. Others, such as a provisioner may run, are left alone.
inline constexpr const char* directory = "LOAM_RUN_DIRECTORY";
inline constexpr const char* unit = "LOAM_RUN_UNIT";
}  // namespace run_variable

/// The paths of the worker's endpoint. Each takes the unit in the query.
namespace run_route {
inline constexpr std::string_view state = "/state";      // GET and PUT.
inline constexpr std::string_view fence = "/fence";      // PUT succeeds while the run may write.
inline constexpr std::string_view journal = "/journal";  // GET, PUT, DELETE, and POST to append.
// The rest are reports, sent by PUT.
inline constexpr std::string_view plan = "/plan";
inline constexpr std::string_view clear_plan = "/clear-plan";  // Beside an encrypted one.
/// Of the state that a plan would start from, and of the providers that it would use.
inline constexpr std::string_view version = "/version";
inline constexpr std::string_view result = "/result";  // The state as an apply left it.
// These have one item a line.
inline constexpr std::string_view touched = "/touched";      // Addresses.
inline constexpr std::string_view in_flight = "/in-flight";  // As `intent_text` words them.
inline constexpr std::string_view sources = "/sources";      // The paths that make up a unit.
inline constexpr std::string_view secrets = "/secrets";      // The text of sensitive variables.
}  // namespace run_route

/// A command's line to its worker. Thread-safe. Failures throw `std::runtime_error`.
class Supervisor {
 public:
  /// Null unless the root module in `directory` is supervised.
  [[nodiscard]] static std::shared_ptr<const Supervisor> of(const Environment& environment,
                                                            const std::string& directory);
  explicit Supervisor(const Environment& environment);

  /// Gives the reply's body.
  std::string send(const std::string& method, std::string_view route, std::string_view body = {},
                   net::Fields query = {}) const;
  void report(std::string_view route, std::string_view body) const { send("PUT", route, body); }
  /// Sends nothing if there are none.
  void report_lines(std::string_view route, const std::set<std::string>& lines) const;

  [[nodiscard]] const std::string& directory() const { return directory_; }
  /// Whether a file there would be lost when the run ends.
  [[nodiscard]] bool is_temporary(const std::string& path) const;

 private:
  std::string url_;
  std::string token_;
  std::string folder_;
  std::string directory_;
  std::string unit_;
  net::HttpClient client_;
};

}  // namespace loam::backend

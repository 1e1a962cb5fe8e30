#pragma once

#include <cstddef>
#include <map>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>

#include "server/http/listener.h"
#include "server/worker/run/tenure.h"

namespace loam::server::worker {

/// Of a state, a plan, or one write to a journal.
inline constexpr std::size_t largest_document = std::size_t{256} << 20;

/// The worker's side of backend/supervisor.h: a port on loopback that serves one run. It is the
/// only way by which anything gets from a run to the worker, which never reads the run's files.
/// Nothing can be written while the tenure is in its planning phase, or once it is lost.
class Endpoint {
 public:
  explicit Endpoint(Tenure& tenure);

  [[nodiscard]] const std::string& url() const { return url_; }
  [[nodiscard]] const std::string& token() const { return token_; }

  /// What has been reported at a route since it was last taken, by unit.
  [[nodiscard]] TextMap take(std::string_view route);
  /// `secret_lines_of` the states that the run has read or left since the last call.
  [[nodiscard]] std::string take_stored_secrets();

 private:
  [[nodiscard]] http::Reception receive(const http::Request& request);
  [[nodiscard]] std::string answer(const http::Request& request, std::string body);
  [[nodiscard]] std::string serve_journal(const http::Request& request, const std::string& body);
  void keep_report(const std::string& route, const std::string& unit, std::string body);
  void note_stored_secrets(const std::string& state);
  void write(const Tenure::Work& work);

  Tenure& tenure_;
  std::string token_;
  std::string url_;

  std::mutex mutex_;  // Guards the next three.
  std::map<std::string, TextMap, std::less<>> reports_;
  std::size_t reported_bytes_ = 0;
  std::string stored_secrets_;

  std::optional<http::Listener> listener_;
};

}  // namespace loam::server::worker

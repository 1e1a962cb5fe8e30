#pragma once

#include <array>
#include <chrono>
#include <cstdint>
#include <map>
#include <mutex>
#include <string>
#include <string_view>

#include "server/store/store.h"

namespace loam::server::api {

/// What this server has answered, and what the store holds. Thread-safe.
class Metrics {
 public:
  /// `route` must outlive this.
  void count_request(std::string_view route, int status, std::chrono::duration<double> time);
  /// In Prometheus's text format.
  [[nodiscard]] std::string text(Store& store) const;

 private:
  static constexpr std::array<double, 9> bounds{0.001, 0.005, 0.01, 0.05, 0.1, 0.5, 1, 5, 30};

  struct Requests {
    std::map<int, std::int64_t> by_status;
    std::array<std::int64_t, bounds.size()> within_bound{};
    std::int64_t count = 0;
    double seconds = 0;
  };

  void append_requests(std::string& out) const;

  mutable std::mutex mutex_;
  std::map<std::string_view, Requests> by_route_;
};

}  // namespace loam::server::api

#pragma once

#include <cstddef>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "server_support/running_server.h"
#include "server_support/worker_process.h"

namespace loam::bench {

/// Two servers and some workers on one database, each a process. Thread-safe.
class Fleet {
 public:
  Fleet(server::StoreOptions store, std::size_t workers, std::string writable_folder);

  /// Tries until a server answers. Throws if that refuses.
  test::ApiReply call(const std::string& method, const std::string& target,
                      const std::string& body = {});
  /// With SIGKILL. Another takes its place.
  void kill_worker(std::size_t choice);
  void kill_server(std::size_t choice);
  void stop_workers();

 private:
  [[nodiscard]] std::unique_ptr<test::WorkerProcess> start_worker() const;
  [[nodiscard]] std::shared_ptr<test::RunningServer> start_server() const;

  server::StoreOptions store_;
  std::string writable_folder_;

  std::mutex mutex_;  // Guards the rest.
  std::vector<std::shared_ptr<test::RunningServer>> servers_;
  std::vector<std::unique_ptr<test::WorkerProcess>> workers_;
  std::size_t calls_ = 0;
};

}  // namespace loam::bench

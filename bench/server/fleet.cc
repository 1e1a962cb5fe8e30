#include "fleet.h"

#include <fmt/core.h>

#include <csignal>
#include <optional>
#include <stdexcept>
#include <utility>

namespace loam::bench {

Fleet::Fleet(server::StoreOptions store, std::size_t workers, std::string writable_folder)
    : store_(std::move(store)), writable_folder_(std::move(writable_folder)) {
  while (servers_.size() < 2) servers_.push_back(start_server());
  while (workers_.size() < workers) workers_.push_back(start_worker());
}

std::unique_ptr<test::WorkerProcess> Fleet::start_worker() const {
  return std::make_unique<test::WorkerProcess>(
      store_,
      std::vector<std::string>{"-workers=1", "-lease=5s", "-allow-write=" + writable_folder_});
}

std::shared_ptr<test::RunningServer> Fleet::start_server() const {
  return std::make_shared<test::RunningServer>(
      test::RunningServer::Options{store_, {"-workers=0", "-allow-repository=*"}});
}

test::ApiReply Fleet::call(const std::string& method, const std::string& target,
                           const std::string& body) {
  std::optional<test::ApiReply> reply;
  test::wait_until("a server", [&] {
    std::unique_lock lock(mutex_);
    const std::shared_ptr<test::RunningServer> server = servers_[calls_++ % servers_.size()];
    lock.unlock();
    try {
      reply = server->call(method, target, body);
    } catch (const net::HttpError&) {
      return false;
    }
    return reply->status != 503;
  });
  if (!reply->ok()) throw std::runtime_error(fmt::format("{} {}: {}", method, target, reply->body));
  return *std::move(reply);
}

void Fleet::kill_worker(std::size_t choice) {
  const std::lock_guard lock(mutex_);
  std::unique_ptr<test::WorkerProcess>& worker = workers_[choice % workers_.size()];
  worker->send_signal(SIGKILL);
  worker = start_worker();
}

void Fleet::kill_server(std::size_t choice) {
  std::unique_lock lock(mutex_);
  const std::size_t index = choice % servers_.size();
  servers_[index]->send_signal(SIGKILL);
  lock.unlock();
  std::shared_ptr<test::RunningServer> successor = start_server();
  lock.lock();
  servers_[index] = std::move(successor);
}

void Fleet::stop_workers() {
  const std::lock_guard lock(mutex_);
  workers_.clear();
}

}  // namespace loam::bench

#include "server/http/connections.h"

#include <algorithm>

#include "base/os/sockets.h"

namespace loam::server::http {

void Connections::enter(int socket, Phase phase) {
  const std::lock_guard lock(mutex_);
  open_.insert_or_assign(socket, Progress{phase, std::chrono::steady_clock::now()});
  changed_.notify_all();
}

void Connections::remove(int socket) {
  const std::lock_guard lock(mutex_);
  open_.erase(socket);
  changed_.notify_all();
}

void Connections::cut_overdue(Phase phase, std::chrono::seconds limit) {
  const auto oldest = std::chrono::steady_clock::now() - limit;
  const std::lock_guard lock(mutex_);
  for (const auto& [socket, progress] : open_) {
    if (progress.phase == phase && progress.since < oldest) os::stop_all_traffic(socket);
  }
}

void Connections::await_quiet(std::chrono::seconds limit) {
  std::unique_lock lock(mutex_);
  changed_.wait_for(lock, limit, [&] {
    return std::all_of(open_.begin(), open_.end(), [](const auto& connection) {
      return connection.second.phase == Phase::awaiting_head;
    });
  });
}

}  // namespace loam::server::http

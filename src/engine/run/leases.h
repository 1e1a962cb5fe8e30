#pragma once

#include <chrono>
#include <condition_variable>
#include <deque>
#include <mutex>
#include <optional>
#include <string>

#include "base/thread.h"
#include "event/event.h"
#include "provider/provider.h"

namespace loam::engine {

/// An ephemeral resource that is open.
struct Lease {
  provider::Provider* provider = nullptr;
  address::Instance address;
  Range range;
  std::string private_data;
  std::optional<std::chrono::system_clock::time_point> renew_at;
};

/// Renews open ephemeral resources on a thread of its own, and closes them. Thread-safe.
class Leases {
 public:
  explicit Leases(event::Sink& events) : events_(events) {}
  Leases(const Leases&) = delete;
  Leases& operator=(const Leases&) = delete;
  ~Leases() { stop_renewing(); }

  void keep(Lease lease);
  /// The last opened is closed first, since it may have been opened with an earlier one.
  void close_all(Diagnostics& diagnostics);

 private:
  void renew_when_due();
  void stop_renewing();

  event::Sink& events_;
  std::mutex mutex_;  // Guards the rest.
  std::condition_variable changed_;
  std::deque<Lease> open_;
  Diagnostics renewal_problems_;
  bool closing_ = false;
  std::optional<Thread> renewer_;
};

}  // namespace loam::engine

#include "engine/run/leases.h"

namespace loam::engine {
namespace {

void add_lease_problems(const Lease& lease, provider::Problems problems, Diagnostics& diagnostics) {
  for (provider::Problem& problem : problems) {
    diagnostics.add(std::move(problem.diagnostic)).at(lease.range).about(lease.address.text());
  }
}

}  // namespace

void Leases::keep(Lease lease) {
  const std::scoped_lock lock(mutex_);
  if (lease.renew_at && !renewer_) renewer_.emplace([this] { renew_when_due(); });
  open_.push_back(std::move(lease));
  changed_.notify_one();
}

void Leases::renew_when_due() {
  std::unique_lock lock(mutex_);
  while (!closing_) {
    Lease* next = nullptr;
    for (Lease& lease : open_) {
      if (lease.renew_at && (!next || lease.renew_at < next->renew_at)) next = &lease;
    }
    if (!next) {
      changed_.wait(lock);
    } else if (*next->renew_at > std::chrono::system_clock::now()) {
      changed_.wait_until(lock, *next->renew_at);
    } else {
      lock.unlock();
      events_.report({event::Kind::renew_start, next->address});
      provider::ObjectReply reply =
          next->provider->renew(next->address.resource.type, next->private_data);
      events_.report({event::Kind::renew_complete, next->address});
      lock.lock();
      const std::size_t errors = renewal_problems_.error_count();
      add_lease_problems(*next, std::move(reply.problems), renewal_problems_);
      const bool renewed = renewal_problems_.error_count() == errors;
      next->renew_at = renewed ? reply.renew_at : std::nullopt;
      if (renewed) next->private_data = std::move(reply.private_data);
    }
  }
}

void Leases::stop_renewing() {
  {
    const std::scoped_lock lock(mutex_);
    closing_ = true;
  }
  changed_.notify_one();
  renewer_.reset();
}

void Leases::close_all(Diagnostics& diagnostics) {
  stop_renewing();
  diagnostics.append(std::exchange(renewal_problems_, {}));
  for (; !open_.empty(); open_.pop_back()) {
    const Lease& lease = open_.back();
    events_.report({event::Kind::close_start, lease.address});
    add_lease_problems(
        lease, lease.provider->close(lease.address.resource.type, lease.private_data), diagnostics);
    events_.report({event::Kind::close_complete, lease.address});
  }
}

}  // namespace loam::engine

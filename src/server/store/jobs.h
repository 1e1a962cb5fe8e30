#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "server/store/store.h"

// The queue: one job for each preview or revision that has not ended.
namespace loam::server {

struct Job {
  enum class Status : std::uint8_t { queued, running, waiting };

  std::string operation;
  std::string run;
  std::string deployment;
  std::string pool;
  bool is_revision = false;
  Status status = Status::queued;
  bool held = false;  // By a person's lock.
  std::string token;  // Of the lease, which ends at `expires`.
  Time expires;
  std::int64_t attempts = 0;
  bool began = false;  // To apply.
  bool cancelled = false;
};

/// A new one goes to the end of the queue.
void put_job(Transaction& tx, const Job& job);
[[nodiscard]] std::optional<Job> find_job(Transaction& tx, const std::string& operation);
void erase_job(Transaction& tx, const std::string& operation);
/// In order.
[[nodiscard]] std::vector<Job> revision_jobs(Transaction& tx, const std::string& deployment);
/// The first whose lease has run out, or that has no revision of its deployment to wait for.
[[nodiscard]] std::optional<Job> next_job(Transaction& tx, const std::string& pool);
[[nodiscard]] std::int64_t count_jobs(Transaction& tx, Job::Status status);

}  // namespace loam::server

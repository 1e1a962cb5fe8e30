#include "server/store/jobs.h"

#include <algorithm>
#include <array>
#include <string_view>
#include <utility>

namespace loam::server {
namespace {

constexpr std::array<std::string_view, 3> job_statuses{"queued", "running", "waiting"};

std::string status_column(Job::Status status) {
  return std::string(job_statuses.at(static_cast<std::size_t>(status)));
}

std::vector<Job> select_jobs(Transaction& tx, const std::string& condition, const Row& parameters) {
  std::vector<Job> jobs;
  for (const Row& row :
       tx.run("SELECT operation, run, deployment, pool, task, status, held, token, expires,"
              " attempts, began, cancelled FROM loam_jobs job WHERE " +
                  condition,
              parameters)) {
    jobs.push_back({
        .operation = row[0],
        .run = row[1],
        .deployment = row[2],
        .pool = row[3],
        .is_revision = row[4] == "revision",
        .status = Job::Status(std::ranges::find(job_statuses, row[5]) - job_statuses.begin()),
        .held = row[6] == "1",
        .token = row[7],
        .expires = Time(Time::duration(std::stoll(row[8]))),
        .attempts = std::stoll(row[9]),
        .began = row[10] == "1",
        .cancelled = row[11] == "1",
    });
  }
  return jobs;
}

std::optional<Job> only_job(std::vector<Job> jobs) {
  if (jobs.empty()) return std::nullopt;
  return std::move(jobs[0]);
}

}  // namespace

void put_job(Transaction& tx, const Job& job) {
  const auto flag = [](bool set) { return set ? "1" : "0"; };
  tx.run(
      "INSERT INTO loam_jobs VALUES ($1, (SELECT COALESCE(MAX(seq), 0) + 1 FROM loam_jobs), $2,"
      " $3, $4, $5, $6, $7, $8, $9, $10, $11, $12) ON CONFLICT (operation) DO UPDATE SET"
      " status = excluded.status, held = excluded.held, token = excluded.token,"
      " expires = excluded.expires, attempts = excluded.attempts, began = excluded.began,"
      " cancelled = excluded.cancelled",
      {job.operation, job.is_revision ? "revision" : "preview", job.run, job.deployment, job.pool,
       status_column(job.status), flag(job.held), job.token, sql_time(job.expires),
       std::to_string(job.attempts), flag(job.began), flag(job.cancelled)});
}

std::optional<Job> find_job(Transaction& tx, const std::string& operation) {
  return only_job(select_jobs(tx, "operation = $1", {operation}));
}

void erase_job(Transaction& tx, const std::string& operation) {
  tx.run("DELETE FROM loam_jobs WHERE operation = $1", {operation});
}

std::vector<Job> revision_jobs(Transaction& tx, const std::string& deployment) {
  return select_jobs(tx, "deployment = $1 AND task = 'revision' ORDER BY seq", {deployment});
}

std::optional<Job> next_job(Transaction& tx, const std::string& pool) {
  return only_job(select_jobs(
      tx,
      "pool = $1 AND (status = 'running' AND expires <= $2 OR status = 'queued' AND held = 0"
      " AND NOT EXISTS (SELECT 1 FROM loam_jobs other WHERE other.deployment = job.deployment"
      " AND other.task = 'revision' AND (other.status = 'running' OR other.status = 'queued'"
      " AND other.held = 0 AND other.seq < job.seq))) ORDER BY seq LIMIT 1",
      {pool, sql_time(tx.now())}));
}

std::int64_t count_jobs(Transaction& tx, Job::Status status) {
  return std::stoll(
      tx.run("SELECT COUNT(*) FROM loam_jobs WHERE status = $1", {status_column(status)})[0][0]);
}

}  // namespace loam::server

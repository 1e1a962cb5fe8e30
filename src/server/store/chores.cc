#include "server/store/chores.h"

#include <fmt/core.h>

namespace loam::server {
namespace {

std::string place_of_chore(std::string_view kind, std::string_view key) {
  return fmt::format("chore {} {}", kind, key);
}

}  // namespace

void schedule_chore(Transaction& tx, const std::string& kind, const std::string& key,
                    std::string_view body) {
  tx.run(
      "INSERT INTO loam_chores VALUES ($1, $2, $3, 0, 0, 1, $4) ON CONFLICT (kind, name)"
      " DO UPDATE SET body = excluded.body, attempts = 0,"
      " generation = loam_chores.generation + 1,"
      " due = CASE WHEN loam_chores.claimed = 1 THEN loam_chores.due ELSE excluded.due END",
      {kind, key, sql_time(tx.now()), tx.seal(body, place_of_chore(kind, key))});
}

bool has_due_chore(Transaction& tx) {
  return !tx.run("SELECT 1 FROM loam_chores WHERE due <= $1 LIMIT 1", {sql_time(tx.now())}).empty();
}

std::optional<Chore> claim_chore(Transaction& tx, std::chrono::milliseconds lease) {
  const std::vector<Row> rows = tx.run(
      "SELECT kind, name, body, attempts, generation FROM loam_chores WHERE due <= $1"
      " ORDER BY due LIMIT 1",
      {sql_time(tx.now())});
  if (rows.empty()) return std::nullopt;
  const Row& row = rows[0];
  tx.run(
      "UPDATE loam_chores SET due = $1, claimed = 1, attempts = attempts + 1"
      " WHERE kind = $2 AND name = $3",
      {sql_time(tx.now() + lease), row[0], row[1]});
  return Chore{row[0], row[1], tx.unseal(row[2], place_of_chore(row[0], row[1])),
               std::stoll(row[3]) + 1, std::stoll(row[4])};
}

void finish_chore(Transaction& tx, const Chore& chore) {
  tx.run("DELETE FROM loam_chores WHERE kind = $1 AND name = $2 AND generation = $3",
         {chore.kind, chore.key, std::to_string(chore.generation)});
  retry_chore(tx, chore, {});  // What replaced it meanwhile is due now.
}

void retry_chore(Transaction& tx, const Chore& chore, std::chrono::milliseconds delay) {
  tx.run("UPDATE loam_chores SET due = $1, claimed = 0 WHERE kind = $2 AND name = $3",
         {sql_time(tx.now() + delay), chore.kind, chore.key});
}

}  // namespace loam::server

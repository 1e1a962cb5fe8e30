#include "server/store/migrations.h"

#include <fmt/core.h>

#include <array>

namespace loam::server {
namespace {

void create_first_tables(Transaction& tx) {
  // `body` is the encrypted record; the other columns are what it is found by.
  for (const char* table :
       {"deployments", "revisions", "previews", "operations", "tokens", "audit_entries"}) {
    tx.run(
        fmt::format("CREATE TABLE loam_{} (name TEXT PRIMARY KEY, seq BIGINT NOT NULL UNIQUE,"
                    " parent TEXT NOT NULL, deployment TEXT NOT NULL, state TEXT NOT NULL,"
                    " written BIGINT NOT NULL, body TEXT NOT NULL)",
                    table));
    for (const char* column : {"parent", "deployment", "state"}) {
      tx.run(fmt::format("CREATE INDEX loam_{0}_by_{1} ON loam_{0} ({1}, seq)", table, column));
    }
  }
  for (const char* statement : {
           "CREATE TABLE loam_settings (name TEXT PRIMARY KEY, value TEXT NOT NULL)",

           "CREATE TABLE loam_blobs (owner TEXT NOT NULL, kind BIGINT NOT NULL, part TEXT NOT NULL,"
           " written BIGINT NOT NULL, body TEXT NOT NULL, PRIMARY KEY (owner, kind, part))",
           "CREATE INDEX loam_blobs_by_age ON loam_blobs (kind, part, written)",

           "CREATE TABLE loam_chunks (owner TEXT NOT NULL, stream TEXT NOT NULL,"
           " ends_at BIGINT NOT NULL, body TEXT NOT NULL, PRIMARY KEY (owner, stream, ends_at))",

           "CREATE TABLE loam_notes (name TEXT PRIMARY KEY, expires BIGINT NOT NULL,"
           " body TEXT NOT NULL)",
           "CREATE INDEX loam_notes_by_expiry ON loam_notes (expires)",

           "CREATE TABLE loam_chores (kind TEXT NOT NULL, name TEXT NOT NULL, due BIGINT NOT NULL,"
           " claimed BIGINT NOT NULL, attempts BIGINT NOT NULL, generation BIGINT NOT NULL,"
           " body TEXT NOT NULL, PRIMARY KEY (kind, name))",
           "CREATE INDEX loam_chores_by_due ON loam_chores (due)",

           "CREATE TABLE loam_jobs (operation TEXT PRIMARY KEY, seq BIGINT NOT NULL UNIQUE,"
           " task TEXT NOT NULL, run TEXT NOT NULL, deployment TEXT NOT NULL, pool TEXT NOT NULL,"
           " status TEXT NOT NULL, held BIGINT NOT NULL, token TEXT NOT NULL,"
           " expires BIGINT NOT NULL, attempts BIGINT NOT NULL, began BIGINT NOT NULL,"
           " cancelled BIGINT NOT NULL)",
           "CREATE INDEX loam_jobs_by_deployment ON loam_jobs (deployment, seq)",
       }) {
    tx.run(statement);
  }
}

/// Version N is what the first N leave. A released one never changes, and each suits both
/// databases.
constexpr std::array migrations{create_first_tables};

}  // namespace

void migrate(Transaction& tx) {
  tx.run(
      "CREATE TABLE IF NOT EXISTS loam_migrations (version BIGINT PRIMARY KEY,"
      " applied BIGINT NOT NULL)");
  std::size_t version =
      std::stoul(tx.run("SELECT COALESCE(MAX(version), 0) FROM loam_migrations").at(0).at(0));
  if (version > migrations.size()) {
    throw std::runtime_error(fmt::format(
        "The database has schema version {}, and this Loam knows only up to {}. Upgrade "
        "Loam, or restore a backup from before the upgrade.",
        version, migrations.size()));
  }
  while (version < migrations.size()) {
    migrations.at(version++)(tx);
    tx.run("INSERT INTO loam_migrations VALUES ($1, $2)",
           {std::to_string(version), sql_time(tx.now())});
  }
}

}  // namespace loam::server

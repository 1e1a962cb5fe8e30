#include "server/store/notes.h"

namespace loam::server {

void put_note(Transaction& tx, const std::string& key, std::string_view text,
              std::chrono::seconds lifetime) {
  tx.run(
      "INSERT INTO loam_notes VALUES ($1, $2, $3) ON CONFLICT (name)"
      " DO UPDATE SET expires = excluded.expires, body = excluded.body",
      {key, sql_time(tx.now() + lifetime), tx.seal(text, "note " + key)});
}

std::optional<std::string> find_note(Transaction& tx, const std::string& key) {
  const std::vector<Row> rows = tx.run(
      "SELECT body FROM loam_notes WHERE name = $1 AND expires > $2", {key, sql_time(tx.now())});
  if (rows.empty()) return std::nullopt;
  return tx.unseal(rows[0][0], "note " + key);
}

void erase_note(Transaction& tx, const std::string& key) {
  tx.run("DELETE FROM loam_notes WHERE name = $1", {key});
}

void erase_expired_notes(Transaction& tx) {
  tx.run("DELETE FROM loam_notes WHERE expires <= $1", {sql_time(tx.now())});
}

}  // namespace loam::server

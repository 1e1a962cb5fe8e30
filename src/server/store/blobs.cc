#include "server/store/blobs.h"

#include <fmt/core.h>

#include <algorithm>

namespace loam::server {
namespace {

std::string kind_column(Blob kind) { return std::to_string(static_cast<int>(kind)); }

std::string place_of_blob(const BlobKey& key) {
  return fmt::format("{} (blob {} {})", key.owner, kind_column(key.kind), key.part);
}

std::string place_of_chunk(std::string_view owner, std::string_view stream, std::string_view end) {
  return fmt::format("{} (stream {} {})", owner, stream, end);
}

}  // namespace

void put_blob(Transaction& tx, const BlobKey& key, std::string_view content) {
  tx.run(
      "INSERT INTO loam_blobs VALUES ($1, $2, $3, $4, $5) ON CONFLICT (owner, kind, part)"
      " DO UPDATE SET written = excluded.written, body = excluded.body",
      {key.owner, kind_column(key.kind), key.part, sql_time(tx.now()),
       tx.seal(content, place_of_blob(key))});
}

std::optional<std::string> find_blob(Transaction& tx, const BlobKey& key) {
  const std::vector<Row> rows =
      tx.run("SELECT body FROM loam_blobs WHERE owner = $1 AND kind = $2 AND part = $3",
             {key.owner, kind_column(key.kind), key.part});
  if (rows.empty()) return std::nullopt;
  return tx.unseal(rows[0][0], place_of_blob(key));
}

std::vector<std::string> blob_parts(Transaction& tx, const std::string& owner, Blob kind) {
  return first_column(tx.run("SELECT part FROM loam_blobs WHERE owner = $1 AND kind = $2",
                             {owner, kind_column(kind)}));
}

void erase_blob(Transaction& tx, const BlobKey& key) {
  tx.run("DELETE FROM loam_blobs WHERE owner = $1 AND kind = $2 AND part = $3",
         {key.owner, kind_column(key.kind), key.part});
}

void erase_blobs(Transaction& tx, const std::string& owner, Blob kind) {
  tx.run("DELETE FROM loam_blobs WHERE owner = $1 AND kind = $2", {owner, kind_column(kind)});
}

void erase_uploads_before(Transaction& tx, Time time) {
  tx.run("DELETE FROM loam_blobs WHERE kind = $1 AND part = '' AND written < $2",
         {kind_column(Blob::source), sql_time(time)});
}

void append_to_stream(Transaction& tx, const std::string& owner, const std::string& stream,
                      std::string_view bytes) {
  if (bytes.empty()) return;
  const std::vector<Row> last =
      tx.run("SELECT COALESCE(MAX(ends_at), 0) FROM loam_chunks WHERE owner = $1 AND stream = $2",
             {owner, stream});
  const std::string end = std::to_string(std::stoull(last[0][0]) + bytes.size());
  tx.run("INSERT INTO loam_chunks VALUES ($1, $2, $3, $4)",
         {owner, stream, end, tx.seal(bytes, place_of_chunk(owner, stream, end))});
}

std::string read_stream(Transaction& tx, const std::string& owner, const std::string& stream,
                        std::int64_t offset, std::size_t limit) {
  std::string text;
  for (bool more = true; more;) {
    more = false;
    for (const Row& row : tx.run("SELECT ends_at, body FROM loam_chunks WHERE owner = $1 AND"
                                 " stream = $2 AND ends_at > $3 ORDER BY ends_at LIMIT 64",
                                 {owner, stream, std::to_string(offset)})) {
      const std::string chunk = tx.unseal(row[1], place_of_chunk(owner, stream, row[0]));
      const std::int64_t end = std::stoll(row[0]);
      const std::size_t unread = std::min(static_cast<std::size_t>(end - offset), chunk.size());
      text.append(chunk, chunk.size() - unread);
      offset = end;
      more = text.size() < limit;
      if (!more) break;
    }
  }
  return text;
}

std::vector<std::string> streams_of(Transaction& tx, const std::string& owner) {
  return first_column(tx.run("SELECT DISTINCT stream FROM loam_chunks WHERE owner = $1", {owner}));
}

void erase_stream(Transaction& tx, const std::string& owner, const std::string& stream) {
  tx.run("DELETE FROM loam_chunks WHERE owner = $1 AND stream = $2", {owner, stream});
}

void erase_content(Transaction& tx, const std::string& owner) {
  tx.run("DELETE FROM loam_blobs WHERE owner = $1", {owner});
  tx.run("DELETE FROM loam_chunks WHERE owner = $1", {owner});
}

}  // namespace loam::server

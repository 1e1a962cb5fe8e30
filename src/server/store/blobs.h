#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "server/store/store.h"

// Large content that belongs to a record, its `owner`. All of it is encrypted.
namespace loam::server {

/// The values are stored: add to the end.
enum class Blob : std::uint8_t {
  state,             // Of a deployment, or as a revision left it. The part is the unit, if any.
  draft_state,       // Imported, and stored when the deployment is unlocked.
  source,            // A .tar.gz. Of an upload; or of a deployment or preview, by upload name.
  plan,              // Of a preview or revision, by unit. Holds secrets.
  plan_json,         // Of a preview or revision. Holds secrets.
  plan_html,         // The rest hold none.
  plan_markdown,     // At most `render::usual_markdown_limit`.
  difference,        // Of a revision: text that tells its plan from the reviewed one.
  resources,         // Of a revision: a list of `Resource`, as stored JSON.
  resource_changes,  // Of a preview or revision: a list of `ResourceChange`.
  resource_drifts,   // Of a preview or revision: a list of `ResourceDrift`.
  clear_plan,        // Beside a `plan` that its configuration encrypts. Holds secrets.
  secret_outputs,    // Of a preview or revision: the outputs that its plan hides, as a JSON array.
};

struct BlobKey {
  std::string owner;
  Blob kind;
  std::string part;
};

void put_blob(Transaction& tx, const BlobKey& key, std::string_view content);
[[nodiscard]] std::optional<std::string> find_blob(Transaction& tx, const BlobKey& key);
/// Sorted.
[[nodiscard]] std::vector<std::string> blob_parts(Transaction& tx, const std::string& owner,
                                                  Blob kind);
void erase_blob(Transaction& tx, const BlobKey& key);
/// Every part.
void erase_blobs(Transaction& tx, const std::string& owner, Blob kind);
void erase_uploads_before(Transaction& tx, Time time);

/// Content that grows. `stream` is `log_stream`, or the worker's name for a journal.
inline constexpr const char* log_stream = "log";
void append_to_stream(Transaction& tx, const std::string& owner, const std::string& stream,
                      std::string_view bytes);
/// What follows the first `offset` bytes. Stops soon after `limit` bytes, where an append ended.
[[nodiscard]] std::string read_stream(Transaction& tx, const std::string& owner,
                                      const std::string& stream, std::int64_t offset = 0,
                                      std::size_t limit = std::string::npos);
[[nodiscard]] std::vector<std::string> streams_of(Transaction& tx, const std::string& owner);
void erase_stream(Transaction& tx, const std::string& owner, const std::string& stream);

/// Its blobs and streams.
void erase_content(Transaction& tx, const std::string& owner);

}  // namespace loam::server

#pragma once

#include <string>
#include <vector>

#include "base/json.h"

// The API's answers as text for people. All of it is safe for a terminal, and none of it shows the
// value of an input or of a sensitive output.
namespace loam::server::client {

/// Aligns columns, and makes each cell a harmless single line.
[[nodiscard]] std::string table(const std::vector<std::vector<std::string>>& rows);

// These take an array, and give nothing for an empty one.
[[nodiscard]] std::string deployments_text(const Json& deployments);
[[nodiscard]] std::string revisions_text(const Json& revisions);
[[nodiscard]] std::string previews_text(const Json& previews);
[[nodiscard]] std::string resources_text(const Json& resources);
/// Of resource changes or resource drifts.
[[nodiscard]] std::string changes_text(const Json& changes);

/// Of a deployment, revision or preview.
[[nodiscard]] std::string record_text(const Json& record);
[[nodiscard]] std::string lock_text(const Json& lock);
/// "1 to add, 0 to change, 0 to destroy", or "no changes". Empty if a run has no plan yet.
[[nodiscard]] std::string counts_text(const Json& run);
[[nodiscard]] bool has_changes(const Json& run);

}  // namespace loam::server::client

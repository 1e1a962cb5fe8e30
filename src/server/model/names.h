#pragma once

#include <string>
#include <string_view>

// A record's name is its path in the API: "projects/P/locations/L/deployments/D/revisions/r-0".
namespace loam::server {

/// The last segment.
[[nodiscard]] std::string id_of(std::string_view name);
/// Without the last two segments.
[[nodiscard]] std::string parent_of(std::string_view name);
/// "projects/P/locations/L"
[[nodiscard]] std::string location_of(std::string_view name);
/// Throws `Refusal` unless `id` has 1 to 63 lower-case letters, digits and inner hyphens.
void check_id(std::string_view id, std::string_view what);
/// Such as "preview-0f3a9c1b2d4e5f60".
[[nodiscard]] std::string random_id(std::string_view prefix);

/// One spelling for all addresses of a repository: "HOST/PATH" in lower case, without scheme, user,
/// port or ".git". A local repository gives its clean path.
[[nodiscard]] std::string repository_key(std::string_view address);

}  // namespace loam::server

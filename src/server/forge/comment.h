#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <string>

#include "server/forge/standing.h"

namespace loam::server::forge {

/// The first line of this server's comments, which no reader sees.
[[nodiscard]] std::string comment_marker(const std::string& public_url);

/// At most `limit` bytes.
[[nodiscard]] std::string comment_text(const Tracked& tracked, std::span<const Standing> standings,
                                       const std::string& public_url, std::size_t limit);

/// For the head until the merge, and then for the commit that landed. Nothing if there is no
/// more to say.
[[nodiscard]] std::optional<CommitStatus> status_of(const Tracked& tracked,
                                                    std::span<const Standing> standings,
                                                    const std::string& public_url);

}  // namespace loam::server::forge

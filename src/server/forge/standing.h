#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "server/forge/tracked.h"

namespace loam::server::forge {

/// How a pull request or push stands with one deployment. It holds nothing that a viewer may not
/// see.
struct Standing {
  /// The most pressing first.
  enum class Kind : std::uint8_t { failed, waiting, running, good };

  std::string deployment;
  Kind kind = Kind::running;
  std::string record;  // The preview or revision, if there is one.
  std::optional<ChangeCounts> counts;
  std::string headline;  // Our words, as Markdown, like the next.
  std::string advice;
  std::string quoted;  // Errors or a difference: anybody's text.
  std::string plan;    // From `render::plans_markdown`.
};

/// The most pressing first, then by name.
[[nodiscard]] std::vector<Standing> standings_of(Transaction& tx, const Tracked& tracked);

/// "1 to add, 0 to change, 2 to destroy"
[[nodiscard]] std::string counts_text(const ChangeCounts& counts);

}  // namespace loam::server::forge

#pragma once

#include <cstddef>
#include <string>
#include <string_view>

namespace loam::server::forge {

/// A fenced block of at most `limit` bytes, or nothing if no text fits.
[[nodiscard]] std::string quoted_block(std::string_view text, std::size_t limit);

/// Cuts a document of `render::plans_markdown` down to `limit` bytes: first its diffs, from the
/// least harmful, and then its lines. It says so, and leaves no block open.
[[nodiscard]] std::string shortened_plan(std::string_view plan, std::size_t limit);

}  // namespace loam::server::forge

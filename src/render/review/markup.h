#pragma once

#include <cstddef>
#include <string>
#include <string_view>

// Markdown that keeps a user's text as text.
namespace loam::render::review {

/// More backticks than stand in a row anywhere in `text`.
[[nodiscard]] std::string fence_for(std::string_view text, std::size_t least);
[[nodiscard]] std::string code_span(std::string_view text);

}  // namespace loam::render::review

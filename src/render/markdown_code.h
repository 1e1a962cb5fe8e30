#pragma once

#include <cstddef>
#include <string>
#include <string_view>

// In Markdown's code, a user's text can open no tag, make no link and mention nobody.
namespace loam::render {

/// More backticks than stand in a row anywhere in `text`.
[[nodiscard]] std::string fence_for(std::string_view text, std::size_t least);
/// `text` must be one line.
[[nodiscard]] std::string code_span(std::string_view text);

}  // namespace loam::render

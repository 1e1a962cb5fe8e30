#pragma once

#include <string>
#include <string_view>

// These look only at the text of clean paths.
namespace loam {

/// The way from the folder `from` to `to`, which are both absolute; "." if they are the same.
[[nodiscard]] std::string relative_path(std::string_view from, std::string_view to);
/// Whether `path` is `folder` or lies below it.
[[nodiscard]] bool is_within(std::string_view folder, std::string_view path);

}  // namespace loam

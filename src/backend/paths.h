#pragma once

#include <string>
#include <string_view>

namespace loam::backend {

/// `.loam` in a root module's directory, for journals and for what was set aside.
[[nodiscard]] std::string private_folder(const std::string& directory);
/// Also creates it, durably and ignored by git.
std::string make_private_folder(const std::string& directory);

/// `PREFIX.SECONDS.SUFFIX` with the time now, or the first later one that names no file.
[[nodiscard]] std::string dated_path(const std::string& prefix, std::string_view suffix);

}  // namespace loam::backend

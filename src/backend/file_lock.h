#pragma once

#include <string>

// Whole-file locks that belong to an open file description. They exclude the `fcntl` locks of
// other engines, and unlike those they also exclude each other within one process.
namespace loam::backend {

/// False if someone else holds it. `path` is for messages.
[[nodiscard]] bool try_lock_file(int fd, const std::string& path);
[[nodiscard]] bool is_locked_elsewhere(int fd);
/// Whether `path` still leads to the open file. A lock on a file that was removed guards nothing.
[[nodiscard]] bool is_still_at(int fd, const std::string& path);

}  // namespace loam::backend

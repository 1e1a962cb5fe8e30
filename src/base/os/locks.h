#pragma once

#include <string>

// Locks on whole files. They belong to an open file, so they also exclude each other within one
// process, and they end when it is closed.
namespace loam::os {

/// False if someone else holds it. Excludes the `fcntl` locks of other engines. `path` is for
/// messages.
[[nodiscard]] bool try_lock_file(int fd, const std::string& path);
[[nodiscard]] bool is_locked_elsewhere(int fd);
/// Whether `path` still leads to the open file. A lock on a file that was removed guards nothing.
[[nodiscard]] bool is_still_at(int fd, const std::string& path);

/// Leases are a second kind of lock, unknown to the first, which folders can have too.
/// Waits until nobody holds the only one.
void take_shared_lease(int fd);
/// False, with `errno` set to `EWOULDBLOCK`, if another holds one.
[[nodiscard]] bool try_only_lease(int fd);

}  // namespace loam::os

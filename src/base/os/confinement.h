#pragma once

#include <cstdint>
#include <string>
#include <vector>

// Linux namespaces, for a process that has one thread. They need no privileges, but a system may
// forbid them. Failures throw `std::system_error`.
namespace loam::os {

/// An exception to a file system that is otherwise visible and read-only. Paths have no links.
struct Mount {
  enum class Access : std::uint8_t { write, read, none };

  Access access = Access::none;
  std::string path;    // May lie inside a hidden folder.
  std::string source;  // What appears there, if not what was there before.
};

/// Afterwards the next child is the first process of a namespace, which ends with it.
void enter_namespaces();
/// In that child. The longest path wins, and a mount whose source is missing is skipped.
void arrange_mounts(std::vector<Mount> mounts);
/// Before running a program there, so that it cannot undo the mounts.
void drop_privileges();

/// Keeps other processes of the same user from reading this one's memory and environment.
void forbid_inspection();

}  // namespace loam::os

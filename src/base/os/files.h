#pragma once

#include <compare>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "base/file.h"

// The system's calls on files, for what base/file.h does not cover. Here and in the rest of `os`, a
// function that gives false, nothing or an empty descriptor leaves the cause in `errno`, where
// `throw_io_error` finds it. No descriptor is inherited by a child.
namespace loam::os {

enum class Opening : std::uint8_t {
  read,
  read_at_once,  // Does not wait for the writer of a named pipe.
  folder,
  write,  // In place.
  update,
  // The rest create a file that is missing.
  create,      // Empties one that exists.
  create_new,  // Fails on one that exists.
  append,
  update_or_create,
  lock_file,  // The same, but never through a symbolic link.
};
[[nodiscard]] Descriptor open_file(const std::string& path, Opening opening, unsigned mode = 0666);
/// Throws if it cannot.
[[nodiscard]] Descriptor open_to_read(const std::string& path);
/// Reads as empty.
[[nodiscard]] Descriptor open_null_device();

enum class FileType : std::uint8_t { regular, directory, link, socket, other };
/// Of a mode as `stat` and archives give it.
[[nodiscard]] FileType type_in_mode(unsigned mode);

struct FileTime {
  std::int64_t seconds = 0;
  std::int64_t nanoseconds = 0;
  auto operator<=>(const FileTime&) const = default;
};

struct FileStatus {
  FileType type = FileType::other;
  unsigned permissions = 0;  // Up to 0777.
  bool is_own = false;       // It belongs to the user that Loam runs as.
  std::uint64_t size = 0;
  std::uint64_t device = 0;
  std::uint64_t inode = 0;
  FileTime read;
  FileTime modified;
  FileTime changed;  // Its content or anything else about it.
};
[[nodiscard]] std::optional<FileStatus> file_status(const std::string& path);
[[nodiscard]] std::optional<FileStatus> file_status(int fd);
/// Does not follow a symbolic link.
[[nodiscard]] std::optional<FileStatus> link_status(const std::string& path);
/// False if either is missing.
[[nodiscard]] bool is_same_file(const std::optional<FileStatus>& one,
                                const std::optional<FileStatus>& other);

/// Without symbolic links; unchanged if it does not exist.
[[nodiscard]] std::string real_path(const std::string& path);
[[nodiscard]] bool is_readable(const std::string& path);
[[nodiscard]] bool is_writable(const std::string& path);
/// Whether its file system lets programs run.
[[nodiscard]] bool can_hold_programs(const std::string& folder);
/// As a shell matches `*`, `?` and `[…]`.
[[nodiscard]] bool matches_pattern(const std::string& pattern, const std::string& name);

[[nodiscard]] bool rename_file(const std::string& from, const std::string& to);
[[nodiscard]] bool make_symbolic_link(const std::string& target, const std::string& link);
[[nodiscard]] bool make_hard_link(const std::string& original, const std::string& link);
[[nodiscard]] bool set_permissions(const std::string& path, unsigned permissions);
/// These three do what they can, and report nothing.
void discard_file(const std::string& path);
void discard_empty_folder(const std::string& path);
void touch(const std::string& path);

/// To a new file with the same permissions. Throws if it cannot.
void copy_file(const std::string& from, const std::string& to);
/// Replaces the content of an open file, which keeps its links, owner, mode and locks. The space is
/// reserved first, so that a full disk leaves the old content whole. Throws if it cannot.
void overwrite_file(int fd, std::string_view bytes, std::string_view name);
/// Makes what was written durable.
[[nodiscard]] bool sync_data(int fd);

/// A whole file, mapped read-only into memory.
struct MappedFile {
  std::shared_ptr<void> owner;
  std::string_view bytes;

  /// Gives back the memory of the pages read so far. They return when they are read again.
  void release_pages() const;
};
[[nodiscard]] std::optional<MappedFile> map_file(const std::string& path);

}  // namespace loam::os

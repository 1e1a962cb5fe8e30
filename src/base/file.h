#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

// Paths are plain strings, and absolute unless a function says otherwise: only `cli` knows the
// working directory. Failed I/O throws `std::system_error`, whose message names the path.
namespace loam {

/// Owns a file descriptor.
class Descriptor {
 public:
  Descriptor() = default;
  explicit Descriptor(int fd) : fd_(fd) {}
  Descriptor(Descriptor&& other) noexcept : fd_(other.release()) {}
  Descriptor& operator=(Descriptor&& other) noexcept;
  ~Descriptor();

  explicit operator bool() const { return fd_ >= 0; }
  [[nodiscard]] int get() const { return fd_; }
  int release();

 private:
  int fd_ = -1;
};

/// Throws for the current `errno`: "cannot ACTION PATH: reason".
[[noreturn]] void throw_io_error(std::string_view action, std::string_view path);

enum class FileKind : unsigned char { missing, regular, directory, other };
/// Follows symbolic links.
[[nodiscard]] FileKind file_kind(const std::string& path);

[[nodiscard]] std::string read_file(const std::string& path);
[[nodiscard]] std::optional<std::string> read_file_if_present(const std::string& path);
/// Reads from the current offset to the end, or `limit` bytes. `name` is for messages.
[[nodiscard]] std::string read_all(int fd, std::string_view name,
                                   std::size_t limit = std::string::npos);
void write_all(int fd, std::string_view bytes, std::string_view name);

enum class Durability : unsigned char { cached, synced };
/// Replaces a file whole or not at all, through a temporary file and a rename.
void replace_file(const std::string& path, std::string_view bytes, unsigned mode = 0644,
                  Durability durability = Durability::cached);

struct DirectoryEntry {
  std::string name;
  FileKind kind;  // Of the target, for a link.
  bool is_link;
};
/// Sorted by name.
[[nodiscard]] std::vector<DirectoryEntry> list_directory(const std::string& path);
void create_directories(const std::string& path, unsigned mode = 0755);
void sync_directory(const std::string& path);
/// Removes a file, link or whole folder; a missing one is fine.
void remove_tree(const std::string& path);
/// Makes a new 0700 folder whose path starts with `prefix`.
[[nodiscard]] std::string make_temporary_directory(const std::string& prefix);

/// These look only at the text. `clean_path` drops `.`, `..` and repeated slashes.
[[nodiscard]] std::string clean_path(std::string_view path);
/// `path` cleaned, and taken from `base` unless it is absolute.
[[nodiscard]] std::string resolve_path(std::string_view base, std::string_view path);
[[nodiscard]] std::string parent_path(std::string_view path);
[[nodiscard]] std::string file_name(std::string_view path);

}  // namespace loam

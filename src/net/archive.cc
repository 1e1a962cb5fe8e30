#include "net/archive.h"

#include <archive.h>
#include <archive_entry.h>
#include <fmt/core.h>

#include <cerrno>
#include <memory>
#include <unordered_set>
#include <utility>
#include <vector>

#include "base/file.h"
#include "base/links.h"
#include "base/os/files.h"
#include "base/os/program.h"
#include "base/shared_library.h"
#include "base/strings.h"

namespace loam::net {
namespace {

struct LibArchive {
  SharedLibrary library{{"libarchive.so.13", "zip and tar archives", "libarchive13"}};
  LOAM_LIBRARY_FUNCTION(archive_read_new);
  LOAM_LIBRARY_FUNCTION(archive_read_free);
  LOAM_LIBRARY_FUNCTION(archive_read_support_format_zip_seekable);
  LOAM_LIBRARY_FUNCTION(archive_read_support_format_tar);
  LOAM_LIBRARY_FUNCTION(archive_read_support_filter_gzip);
  LOAM_LIBRARY_FUNCTION(archive_read_support_filter_bzip2);
  LOAM_LIBRARY_FUNCTION(archive_read_support_filter_xz);
  LOAM_LIBRARY_FUNCTION(archive_read_support_filter_zstd);
  LOAM_LIBRARY_FUNCTION(archive_read_open_fd);
  LOAM_LIBRARY_FUNCTION(archive_read_open_memory);
  LOAM_LIBRARY_FUNCTION(archive_read_next_header);
  LOAM_LIBRARY_FUNCTION(archive_read_data);
  LOAM_LIBRARY_FUNCTION(archive_error_string);
  LOAM_LIBRARY_FUNCTION(archive_entry_pathname);
  LOAM_LIBRARY_FUNCTION(archive_entry_symlink);
  LOAM_LIBRARY_FUNCTION(archive_entry_hardlink);
  LOAM_LIBRARY_FUNCTION(archive_entry_mode);
};

const LibArchive& libarchive() {
  static const LibArchive loaded;
  return loaded;
}

struct ArchiveEntry {
  std::string name;
  os::FileType type = os::FileType::other;
  bool is_program = false;
  std::string symbolic_link;
  std::string hard_link;
};

/// Goes through the entries of one archive, and keeps count against the limits.
class ArchiveReader {
 public:
  explicit ArchiveReader(const UnpackOptions& options) : options_(options) {
    if (options.format == ArchiveFormat::zip) {
      check(lib_.archive_read_support_format_zip_seekable(handle_.get()));
      return;
    }
    check(lib_.archive_read_support_format_tar(handle_.get()));
    for (const auto support :
         {lib_.archive_read_support_filter_gzip, lib_.archive_read_support_filter_bzip2,
          lib_.archive_read_support_filter_xz, lib_.archive_read_support_filter_zstd}) {
      support(handle_.get());
    }
  }

  void open(int file) { check(lib_.archive_read_open_fd(handle_.get(), file, chunk_size)); }
  void open(std::string_view bytes) {
    check(lib_.archive_read_open_memory(handle_.get(), bytes.data(), bytes.size()));
  }

  /// False at the end.
  bool next(ArchiveEntry& entry) {
    // Reading what is left, where libarchive would skip it, keeps it under the limit.
    if (in_entry_) read([](std::string_view) {});
    const auto text = [](const char* value) { return value != nullptr ? value : ""; };
    archive_entry* header = nullptr;
    // libarchive converts names to the thread's locale, and drops those that "C" cannot hold.
    const os::Utf8Locale utf8;
    const int status = lib_.archive_read_next_header(handle_.get(), &header);
    if (status == ARCHIVE_OK) {
      const unsigned mode = lib_.archive_entry_mode(header);
      entry = {text(lib_.archive_entry_pathname(header)), os::type_in_mode(mode),
               (mode & 0100U) != 0, text(lib_.archive_entry_symlink(header)),
               text(lib_.archive_entry_hardlink(header))};
    }
    if (status == ARCHIVE_EOF) return false;
    check(status);
    if (entry.name.empty()) throw ArchiveError("an entry of the archive has no readable name");
    count_entry();
    in_entry_ = true;
    return true;
  }

  template <typename Sink>
  void read(const Sink& sink) {
    in_entry_ = false;
    for (;;) {
      const auto size = lib_.archive_read_data(handle_.get(), chunk_.data(), chunk_.size());
      if (size == 0) return;
      if (size < 0) check(ARCHIVE_FATAL);
      count_bytes(static_cast<std::uint64_t>(size));
      sink(std::string_view(chunk_.data(), static_cast<std::size_t>(size)));
    }
  }

  void count_entry() {
    if (++entries_ <= options_.limits.entries) return;
    throw ArchiveTooLarge(
        fmt::format("the archive has more than {} entries", options_.limits.entries));
  }

  void count_bytes(std::uint64_t size) {
    if (options_.cancellation != nullptr && options_.cancellation->requested()) {
      throw ArchiveError("unpacking was interrupted");
    }
    bytes_ += size;
    if (bytes_ <= options_.limits.bytes) return;
    throw ArchiveTooLarge(
        fmt::format("the archive expands to more than {} bytes", options_.limits.bytes));
  }

 private:
  static constexpr std::size_t chunk_size = std::size_t{256} << 10;

  void check(int status) const {
    if (status == ARCHIVE_OK) return;
    const char* cause = lib_.archive_error_string(handle_.get());
    throw ArchiveError(fmt::format("the archive is damaged or is no {} file ({})",
                                   options_.format == ArchiveFormat::zip ? "zip" : "tar",
                                   trim(cause != nullptr ? cause : "unreadable")));
  }

  const LibArchive& lib_ = libarchive();
  const UnpackOptions options_;
  const std::unique_ptr<archive, int (*)(archive*)> handle_{lib_.archive_read_new(),
                                                            lib_.archive_read_free};
  std::string chunk_ = std::string(chunk_size, '\0');
  std::uint64_t bytes_ = 0;
  std::uint64_t entries_ = 0;
  bool in_entry_ = false;
};

[[noreturn]] void refuse_entry(std::string_view name, std::string_view cause) {
  throw ArchiveError(fmt::format("the archive's entry {} {}", quote(name), cause));
}

/// Symbolic links are made last, when all folders exist, so nothing is written through one.
class Unpacker {
 public:
  Unpacker(ArchiveReader& reader, const std::string& root, const UnpackOptions& options)
      : reader_(reader), root_(root), options_(options) {}

  void add(const ArchiveEntry& entry) {
    using enum os::FileType;
    if (entry.type == directory && entry.name == "/") return;  // Some writers' name for the top.
    const std::string name = inside(entry.name, entry);
    const bool is_link = entry.type == link || !entry.hard_link.empty();
    if (is_link && !options_.allow_links) refuse_entry(entry.name, "is a link");
    if (!is_link && entry.type != regular && entry.type != directory) {
      refuse_entry(entry.name, "is neither a file nor a folder");
    }
    make_folders(parent_path(name));
    const std::string path = resolve_path(root_, name);
    if (entry.type == directory) {
      if (folders_.insert(name).second) create_directories(path);
    } else if (entry.type == link) {
      links_.emplace_back(name, entry.symbolic_link);
    } else {
      // In a tar archive, a later entry replaces an earlier one.
      if (options_.format == ArchiveFormat::tar) os::discard_file(path);
      is_link ? link_file(entry, path) : write_file(entry, path);
    }
  }

  void make_links() const {
    for (const auto& [name, target] : links_) {
      if (!os::make_symbolic_link(target, resolve_path(root_, name))) fail(name);
    }
    for (const auto& [name, target] : links_) {
      if (!resolve_beneath(root_, name)) refuse_entry(name, "is a link that leaves its folder");
    }
  }

 private:
  static std::string inside(std::string_view path, const ArchiveEntry& entry) {
    std::string clean = clean_path(path);
    if (clean.starts_with('/') || clean == ".." || clean.starts_with("../")) {
      refuse_entry(entry.name, "leaves its folder");
    }
    if (clean.size() > longest_name) refuse_entry(clean.substr(0, 60), "has too long a name");
    return clean;
  }

  [[noreturn]] static void fail(std::string_view name) {
    if (errno == EEXIST) refuse_entry(name, "is there twice");
    throw_io_error("unpack", quote(name));
  }

  void make_folders(const std::string& name) {
    if (!folders_.insert(name).second) return;
    reader_.count_entry();
    make_folders(parent_path(name));
    create_directories(resolve_path(root_, name));
  }

  void write_file(const ArchiveEntry& entry, const std::string& path) {
    const Descriptor file =
        os::open_file(path, os::Opening::create_new, entry.is_program ? 0755 : 0644);
    if (!file) fail(entry.name);
    reader_.read([&](std::string_view bytes) { write_all(file.get(), bytes, path); });
  }

  void link_file(const ArchiveEntry& entry, const std::string& path) {
    const std::string original = resolve_path(root_, inside(entry.hard_link, entry));
    const auto status = os::file_status(original);
    if (!status || status->type != os::FileType::regular) {
      refuse_entry(entry.name, "is a link to no file before it");
    }
    reader_.count_bytes(status->size);  // As in a copy of the folder.
    if (!os::make_hard_link(original, path)) fail(entry.name);
  }

  static constexpr std::size_t longest_name = 2048;

  ArchiveReader& reader_;
  const std::string& root_;
  const UnpackOptions& options_;
  std::unordered_set<std::string> folders_{"."};
  std::vector<std::pair<std::string, std::string>> links_;  // Names and targets.
};

}  // namespace

void unpack_archive(const std::string& archive_path, const std::string& directory,
                    const UnpackOptions& options) {
  const Descriptor file = os::open_to_read(archive_path);
  ArchiveReader reader(options);
  reader.open(file.get());
  Unpacker unpacker(reader, directory, options);
  for (ArchiveEntry entry; reader.next(entry);) unpacker.add(entry);
  unpacker.make_links();
}

std::map<std::string, std::string> read_zip(std::string_view bytes, const ArchiveLimits& limits) {
  ArchiveReader reader({.limits = limits});
  reader.open(bytes);
  std::map<std::string, std::string> files;
  for (ArchiveEntry entry; reader.next(entry);) {
    if (entry.type != os::FileType::regular) continue;
    const auto added = files.try_emplace(entry.name);
    if (!added.second) refuse_entry(entry.name, "is there twice");
    reader.read([&](std::string_view part) { added.first->second += part; });
  }
  return files;
}

}  // namespace loam::net

#include "server/client/pack.h"

#include <archive.h>
#include <archive_entry.h>
#include <fmt/core.h>

#include <cstdint>
#include <memory>
#include <stdexcept>
#include <utility>

#include "base/file.h"
#include "base/links.h"
#include "base/os/files.h"
#include "base/shared_library.h"
#include "base/strings.h"
#include "server/client/ignore_rules.h"

namespace loam::server::client {
namespace {

/// Keeps a slip, such as a home folder, from filling the memory. The server's limit is lower.
constexpr std::uint64_t most_packed_bytes = std::uint64_t{512} << 20;

struct TarLibrary {
  SharedLibrary library{{"libarchive.so.13", "uploads of folders", "libarchive13"}};
  LOAM_LIBRARY_FUNCTION(archive_write_new);
  LOAM_LIBRARY_FUNCTION(archive_write_free);
  LOAM_LIBRARY_FUNCTION(archive_write_set_format_gnutar);
  LOAM_LIBRARY_FUNCTION(archive_write_add_filter_gzip);
  LOAM_LIBRARY_FUNCTION(archive_write_set_options);
  LOAM_LIBRARY_FUNCTION(archive_write_set_bytes_in_last_block);
  LOAM_LIBRARY_FUNCTION(archive_write_open);
  LOAM_LIBRARY_FUNCTION(archive_write_header);
  LOAM_LIBRARY_FUNCTION(archive_write_data);
  LOAM_LIBRARY_FUNCTION(archive_write_close);
  LOAM_LIBRARY_FUNCTION(archive_error_string);
  LOAM_LIBRARY_FUNCTION(archive_entry_new);
  LOAM_LIBRARY_FUNCTION(archive_entry_free);
  LOAM_LIBRARY_FUNCTION(archive_entry_set_pathname);
  LOAM_LIBRARY_FUNCTION(archive_entry_set_symlink);
  LOAM_LIBRARY_FUNCTION(archive_entry_set_mode);
  LOAM_LIBRARY_FUNCTION(archive_entry_set_size);
};

/// Writes a .tar.gz with no owners and no times. GNU's format takes names as bytes, in any locale.
class TarWriter {
 public:
  TarWriter() {
    check(lib_.archive_write_set_format_gnutar(handle_.get()));
    check(lib_.archive_write_add_filter_gzip(handle_.get()));
    check(lib_.archive_write_set_options(handle_.get(), "gzip:!timestamp"));
    check(lib_.archive_write_set_bytes_in_last_block(handle_.get(), 1));
    check(lib_.archive_write_open(handle_.get(), &bytes_, nullptr, append, nullptr));
  }

  /// `content` is a file's bytes, or a link's target.
  void add(const std::string& name, mode_t mode, const std::string& content) {
    const std::unique_ptr<archive_entry, void (*)(archive_entry*)> entry(lib_.archive_entry_new(),
                                                                         lib_.archive_entry_free);
    lib_.archive_entry_set_pathname(entry.get(), name.c_str());
    lib_.archive_entry_set_mode(entry.get(), mode);
    if ((mode & AE_IFMT) == AE_IFLNK) lib_.archive_entry_set_symlink(entry.get(), content.c_str());
    const std::size_t size = (mode & AE_IFMT) == AE_IFREG ? content.size() : 0;
    lib_.archive_entry_set_size(entry.get(), static_cast<la_int64_t>(size));
    check(lib_.archive_write_header(handle_.get(), entry.get()));
    if (size != 0) check(lib_.archive_write_data(handle_.get(), content.data(), size));
  }

  std::string finish() {
    check(lib_.archive_write_close(handle_.get()));
    return std::move(bytes_);
  }

 private:
  static la_ssize_t append(archive* /*handle*/, void* bytes, const void* data, std::size_t size) {
    static_cast<std::string*>(bytes)->append(static_cast<const char*>(data), size);
    return static_cast<la_ssize_t>(size);
  }

  void check(la_ssize_t status) const {
    if (status >= 0) return;
    const char* reason = lib_.archive_error_string(handle_.get());
    throw std::runtime_error(fmt::format("cannot pack the folder: {}", reason ? reason : "failed"));
  }

  const TarLibrary lib_;
  std::string bytes_;
  std::unique_ptr<archive, int (*)(archive*)> handle_{lib_.archive_write_new(),
                                                      lib_.archive_write_free};
};

bool is_working_folder(std::string_view name) {
  return name == ".git" || name == ".terraform" || name == ".loam" || name == ".terragrunt-cache";
}

bool is_local_state(std::string_view name) {
  return name.ends_with(".tfstate") || name.find(".tfstate.") != std::string_view::npos;
}

class Packer {
 public:
  Packer(const std::string& root, const IgnoreRules& rules, Diagnostics& diagnostics)
      : root_(root), rules_(rules), diagnostics_(diagnostics) {}

  PackedFolder pack() {
    add_folder("");
    packed_.archive = tar_.finish();
    return std::move(packed_);
  }

 private:
  void add_folder(const std::string& prefix) {
    for (const DirectoryEntry& entry : list_directory(resolve_path(root_, prefix))) {
      const std::string name = prefix + entry.name;
      const bool is_folder = entry.kind == FileKind::directory && !entry.is_link;
      if (size_ > most_packed_bytes) return;
      if (is_local_state(entry.name)) {
        if (entry.name.ends_with(".tfstate")) packed_.skipped_states.push_back(name);
      } else if (is_working_folder(entry.name) || rules_.ignores(name, is_folder)) {
        continue;
      } else if (is_folder) {
        tar_.add(name, AE_IFDIR | 0755, {});
        add_folder(name + "/");
      } else if (entry.is_link) {
        add_link(name);
      } else if (entry.kind == FileKind::regular) {
        add_file(name);
      }
    }
  }

  void add_link(const std::string& name) {
    if (resolve_beneath(root_, name)) {
      tar_.add(name, AE_IFLNK | 0777, link_target(resolve_path(root_, name)));
      return;
    }
    diagnostics_.error("upload-link-outside"_code, "A link leaves the uploaded folder")
        .because(fmt::format("{} leads to something that the server would not get.", quote(name)))
        .fix(
            "Upload a folder that holds both, and name the configuration's folder in it with "
            "-local-source-directory. Or list the link in an ignore file.");
  }

  void add_file(const std::string& name) {
    const std::string path = resolve_path(root_, name);
    const auto status = os::file_status(path);
    if (!status) throw_io_error("read", path);
    size_ += status->size;
    if (size_ > most_packed_bytes) {
      diagnostics_.error("upload-too-large"_code, "The folder is too large to upload")
          .because(
              fmt::format("With {}, it has over {} MiB.", quote(name), most_packed_bytes >> 20))
          .fix("List what the configuration does not need in a file, and give -ignore-file.");
      return;
    }
    tar_.add(name, AE_IFREG | ((status->permissions & 0100) != 0 ? 0755 : 0644), read_file(path));
    ++packed_.file_count;
  }

  const std::string& root_;
  const IgnoreRules& rules_;
  Diagnostics& diagnostics_;
  TarWriter tar_;
  PackedFolder packed_;
  std::uint64_t size_ = 0;
};

}  // namespace

PackedFolder pack_folder(const std::string& folder, const std::string& ignore_file,
                         Diagnostics& diagnostics) {
  std::string chosen = ignore_file;
  for (const char* name : {".gcloudignore", ".terraformignore"}) {
    const std::string path = resolve_path(folder, name);
    if (chosen.empty() && file_kind(path) == FileKind::regular) chosen = path;
  }
  IgnoreRules rules;
  if (!chosen.empty()) rules.add_file(chosen);
  return Packer(folder, rules, diagnostics).pack();
}

}  // namespace loam::server::client

#include "install/archive.h"

#include <archive.h>
#include <archive_entry.h>
#include <dlfcn.h>
#include <fcntl.h>
#include <fmt/core.h>

#include <memory>
#include <stdexcept>

#include "base/file.h"
#include "base/strings.h"

namespace loam::install {
namespace {

/// Loaded on first use: linking it would slow every start of the program.
class LibArchive {
  void* const library_ = ::dlopen("libarchive.so.13", RTLD_NOW | RTLD_LOCAL);

  template <typename Function>
  Function* load(const char* name) const {
    void* symbol = library_ == nullptr ? nullptr : ::dlsym(library_, name);
    if (symbol == nullptr) {
      throw std::runtime_error("packed providers need the system's libarchive (libarchive13)");
    }
    return reinterpret_cast<Function*>(symbol);
  }

 public:
#define LOAM_ARCHIVE_FUNCTION(name) \
  decltype(archive_##name)* const name = load<decltype(archive_##name)>("archive_" #name)
  LOAM_ARCHIVE_FUNCTION(read_new);
  LOAM_ARCHIVE_FUNCTION(read_free);
  LOAM_ARCHIVE_FUNCTION(read_support_format_zip_seekable);
  LOAM_ARCHIVE_FUNCTION(read_open_filename);
  LOAM_ARCHIVE_FUNCTION(read_next_header);
  LOAM_ARCHIVE_FUNCTION(read_data_into_fd);
  LOAM_ARCHIVE_FUNCTION(error_string);
  LOAM_ARCHIVE_FUNCTION(entry_pathname);
  LOAM_ARCHIVE_FUNCTION(entry_mode);
#undef LOAM_ARCHIVE_FUNCTION
};

}  // namespace

void unpack_zip(const std::string& archive_path, const std::string& directory) {
  static const LibArchive library;
  const std::unique_ptr<archive, decltype(&archive_read_free)> reader(library.read_new(),
                                                                      library.read_free);
  const auto refuse = [&](std::string_view cause) {
    throw std::runtime_error(fmt::format("cannot unpack {}: {}", archive_path, cause));
  };
  const auto check = [&](int status) {
    if (status == ARCHIVE_OK || status == ARCHIVE_EOF) return status == ARCHIVE_OK;
    const char* cause = library.error_string(reader.get());
    refuse(cause != nullptr ? cause : "it is damaged");
    return false;
  };
  check(library.read_support_format_zip_seekable(reader.get()));
  check(library.read_open_filename(reader.get(), archive_path.c_str(), std::size_t{1} << 20));
  for (archive_entry* entry = nullptr; check(library.read_next_header(reader.get(), &entry));) {
    const char* name = library.entry_pathname(entry);
    if (name == nullptr) refuse("an entry has no readable name");
    const std::string path = resolve_path(directory, name);
    const mode_t mode = library.entry_mode(entry);
    if (!(path + "/").starts_with(directory + "/") || !(S_ISREG(mode) || S_ISDIR(mode))) {
      refuse(fmt::format("{} is not a file or folder inside it", quote(name)));
    }
    create_directories(S_ISDIR(mode) ? path : parent_path(path));
    if (S_ISDIR(mode)) continue;
    const mode_t permissions = (mode & S_IXUSR) != 0 ? 0755 : 0644;
    const Descriptor file(
        ::open(path.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, permissions));
    if (!file) throw_io_error("create", path);
    check(library.read_data_into_fd(reader.get(), file.get()));
  }
}

}  // namespace loam::install

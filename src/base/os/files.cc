#include "base/os/files.h"

#include <fcntl.h>
#include <fnmatch.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <climits>
#include <cstdio>
#include <cstdlib>

namespace loam::os {
namespace {

int opening_flags(Opening opening) {
  switch (opening) {
    case Opening::read: return O_RDONLY;
    case Opening::read_at_once: return O_RDONLY | O_NONBLOCK;
    case Opening::folder: return O_RDONLY | O_DIRECTORY;
    case Opening::write: return O_WRONLY;
    case Opening::update: return O_RDWR;
    case Opening::create: return O_WRONLY | O_CREAT | O_TRUNC;
    case Opening::create_new: return O_WRONLY | O_CREAT | O_EXCL;
    case Opening::append: return O_WRONLY | O_CREAT | O_APPEND;
    case Opening::update_or_create: return O_RDWR | O_CREAT;
    case Opening::lock_file: return O_RDWR | O_CREAT | O_NOFOLLOW;
  }
  return O_RDONLY;
}

template <typename File>
std::optional<FileStatus> examine(int (*call)(File, struct stat*), File file) {
  static const uid_t user = ::geteuid();
  struct stat status{};
  if (call(file, &status) != 0) return std::nullopt;
  return FileStatus{.type = type_in_mode(status.st_mode),
                    .permissions = status.st_mode & 0777U,
                    .is_own = status.st_uid == user,
                    .size = static_cast<std::uint64_t>(status.st_size),
                    .device = status.st_dev,
                    .inode = status.st_ino,
                    .read = {status.st_atim.tv_sec, status.st_atim.tv_nsec},
                    .modified = {status.st_mtim.tv_sec, status.st_mtim.tv_nsec},
                    .changed = {status.st_ctim.tv_sec, status.st_ctim.tv_nsec}};
}

bool reserve_space(int fd, std::size_t size) {
  rlimit limit{};
  if (::getrlimit(RLIMIT_FSIZE, &limit) == 0 && size > limit.rlim_cur) {
    errno = EFBIG;
    return false;
  }
  // A file system that cannot reserve says so with another error.
  return ::fallocate(fd, FALLOC_FL_KEEP_SIZE, 0, static_cast<off_t>(size)) == 0 ||
         (errno != ENOSPC && errno != EDQUOT && errno != EFBIG);
}

}  // namespace

Descriptor open_file(const std::string& path, Opening opening, unsigned mode) {
  return Descriptor(::open(path.c_str(), opening_flags(opening) | O_CLOEXEC, mode));
}

Descriptor open_to_read(const std::string& path) {
  Descriptor file = open_file(path, Opening::read);
  if (!file) throw_io_error("open", path);
  return file;
}

Descriptor open_null_device() { return open_file("/dev/null", Opening::update); }

FileType type_in_mode(unsigned mode) {
  if (S_ISREG(mode)) return FileType::regular;
  if (S_ISDIR(mode)) return FileType::directory;
  if (S_ISLNK(mode)) return FileType::link;
  return S_ISSOCK(mode) ? FileType::socket : FileType::other;
}

std::optional<FileStatus> file_status(const std::string& path) {
  return examine(::stat, path.c_str());
}
std::optional<FileStatus> file_status(int fd) { return examine(::fstat, fd); }
std::optional<FileStatus> link_status(const std::string& path) {
  return examine(::lstat, path.c_str());
}

bool is_same_file(const std::optional<FileStatus>& one, const std::optional<FileStatus>& other) {
  return one && other && one->device == other->device && one->inode == other->inode;
}

std::string real_path(const std::string& path) {
  std::array<char, PATH_MAX> resolved{};
  return ::realpath(path.c_str(), resolved.data()) != nullptr ? resolved.data() : path;
}

bool is_readable(const std::string& path) { return ::access(path.c_str(), R_OK) == 0; }
bool is_writable(const std::string& path) { return ::access(path.c_str(), W_OK) == 0; }

bool can_hold_programs(const std::string& folder) {
  struct statvfs mount{};
  return ::statvfs(folder.c_str(), &mount) == 0 && (mount.f_flag & ST_NOEXEC) == 0;
}

bool matches_pattern(const std::string& pattern, const std::string& name) {
  return ::fnmatch(pattern.c_str(), name.c_str(), 0) == 0;
}

bool rename_file(const std::string& from, const std::string& to) {
  return ::rename(from.c_str(), to.c_str()) == 0;
}

bool make_symbolic_link(const std::string& target, const std::string& link) {
  return ::symlink(target.c_str(), link.c_str()) == 0;
}

bool make_hard_link(const std::string& original, const std::string& link) {
  return ::link(original.c_str(), link.c_str()) == 0;
}

bool set_permissions(const std::string& path, unsigned permissions) {
  return ::chmod(path.c_str(), permissions) == 0;
}

void discard_file(const std::string& path) { ::unlink(path.c_str()); }
void discard_empty_folder(const std::string& path) { ::rmdir(path.c_str()); }
void touch(const std::string& path) { ::utimensat(AT_FDCWD, path.c_str(), nullptr, 0); }

void copy_file(const std::string& from, const std::string& to) {
  const Descriptor source = open_to_read(from);
  const auto status = file_status(source.get());
  if (!status) throw_io_error("open", from);
  const Descriptor copy = open_file(to, Opening::create_new, status->permissions);
  if (!copy) throw_io_error("create", to);
  for (ssize_t count = 1; count != 0;) {
    count = ::sendfile(copy.get(), source.get(), nullptr, std::size_t{1} << 30);
    if (count < 0 && errno != EINTR) throw_io_error("write", to);
  }
}

void overwrite_file(int fd, std::string_view bytes, std::string_view name) {
  if (!reserve_space(fd, bytes.size())) throw_io_error("write", name);
  ::lseek(fd, 0, SEEK_SET);
  write_all(fd, bytes, name);
  if (::ftruncate(fd, static_cast<off_t>(bytes.size())) != 0) throw_io_error("write", name);
}

bool sync_data(int fd) { return ::fdatasync(fd) == 0; }

void MappedFile::release_pages() const { ::madvise(owner.get(), bytes.size(), MADV_DONTNEED); }

std::optional<MappedFile> map_file(const std::string& path) {
  const Descriptor file = open_file(path, Opening::read_at_once);
  const auto status = file ? file_status(file.get()) : std::nullopt;
  if (!status) return std::nullopt;
  const std::size_t size = status->size;
  void* start = ::mmap(nullptr, size, PROT_READ, MAP_PRIVATE | MAP_POPULATE, file.get(), 0);
  if (start == MAP_FAILED) return std::nullopt;
  return MappedFile{std::shared_ptr<void>(start, [size](void* at) { ::munmap(at, size); }),
                    {static_cast<const char*>(start), size}};
}

}  // namespace loam::os

#include "base/os/locks.h"

#include <fcntl.h>
#include <sys/file.h>

#include <cerrno>

#include "base/os/files.h"

namespace loam::os {

bool try_lock_file(int fd, const std::string& path) {
  struct flock whole{.l_type = F_WRLCK, .l_whence = SEEK_SET};
  if (::fcntl(fd, F_OFD_SETLK, &whole) == 0) return true;
  if (errno != EAGAIN && errno != EACCES) throw_io_error("lock", path);
  return false;
}

bool is_locked_elsewhere(int fd) {
  struct flock whole{.l_type = F_WRLCK, .l_whence = SEEK_SET};
  return ::fcntl(fd, F_OFD_GETLK, &whole) == 0 && whole.l_type != F_UNLCK;
}

bool is_still_at(int fd, const std::string& path) {
  return is_same_file(file_status(fd), file_status(path));
}

void take_shared_lease(int fd) { ::flock(fd, LOCK_SH); }
bool try_only_lease(int fd) { return ::flock(fd, LOCK_EX | LOCK_NB) == 0; }

}  // namespace loam::os

#include "base/os/confinement.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sched.h>
#include <sys/mount.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <utility>

#include "base/file.h"

namespace loam::os {
namespace {

void write_kernel_file(const std::string& path, std::string_view text) {
  const Descriptor file(::open(path.c_str(), O_WRONLY | O_CLOEXEC));
  if (!file) throw_io_error("open", path);
  write_all(file.get(), text, path);
}

/// The C library has this call, and its `mount_attr`, only from version 2.36.
bool set_read_only(const std::string& path, bool read_only, unsigned flags) {
  constexpr std::uint64_t read_only_attribute = 1;
  struct {
    std::uint64_t set = 0;
    std::uint64_t clear = 0;
    std::uint64_t propagation = 0;
    std::uint64_t user_namespace = 0;
  } change;
  (read_only ? change.set : change.clear) = read_only_attribute;
  return ::syscall(SYS_mount_setattr, AT_FDCWD, path.c_str(), flags, &change, sizeof change) == 0;
}

void hide_path(const std::string& path) {
  const FileKind kind = file_kind(path);
  if (kind == FileKind::missing) return;
  const int result = kind == FileKind::directory
                         ? ::mount("tmpfs", path.c_str(), "tmpfs", MS_NOSUID, "size=1m,mode=0700")
                         : ::mount("/dev/null", path.c_str(), nullptr, MS_BIND, nullptr);
  if (result != 0) throw_io_error("hide", path);
}

void show_path(const Mount& mount, const Descriptor& source) {
  const std::string from = fmt::format("/proc/self/fd/{}", source.get());
  if (file_kind(from) == FileKind::directory) {
    create_directories(mount.path);
  } else if (file_kind(mount.path) == FileKind::missing) {
    create_directories(parent_path(mount.path));
    replace_file(mount.path, "");
  }
  if (::mount(from.c_str(), mount.path.c_str(), nullptr, MS_BIND | MS_REC, nullptr) != 0)
    throw_io_error("mount", mount.path);
  // What the system itself has mounted read-only stays so.
  if (mount.access == Mount::Access::write && !set_read_only(mount.path, false, AT_RECURSIVE))
    set_read_only(mount.path, false, 0);
}

}  // namespace

void enter_namespaces() {
  const uid_t user = ::geteuid();
  const gid_t group = ::getegid();
  if (::unshare(CLONE_NEWUSER | CLONE_NEWNS | CLONE_NEWPID | CLONE_NEWIPC) != 0)
    throw_io_error("create", "a user namespace");
  write_kernel_file("/proc/self/setgroups", "deny");
  write_kernel_file("/proc/self/uid_map", fmt::format("{0} {0} 1", user));
  write_kernel_file("/proc/self/gid_map", fmt::format("{0} {0} 1", group));
}

void arrange_mounts(std::vector<Mount> mounts) {
  if (::mount(nullptr, "/", nullptr, MS_REC | MS_PRIVATE, nullptr) != 0 ||
      !set_read_only("/", true, AT_RECURSIVE)) {
    throw_io_error("protect", "the file system");
  }
  std::ranges::stable_sort(
      mounts, {}, [](const Mount& mount) { return std::pair(mount.path.size(), mount.access); });
  // Opened first, as a source may lie in a folder that is about to be hidden.
  std::vector<Descriptor> sources;
  sources.reserve(mounts.size());
  for (const Mount& mount : mounts) {
    const std::string& source = mount.source.empty() ? mount.path : mount.source;
    sources.emplace_back(::open(source.c_str(), O_PATH | O_CLOEXEC));
  }
  for (std::size_t i = 0; i < mounts.size(); ++i) {
    if (mounts[i].access == Mount::Access::none) {
      hide_path(mounts[i].path);
    } else if (sources[i]) {
      show_path(mounts[i], sources[i]);
    }
  }
  // A container that masks parts of /proc refuses this. Other processes are then listed there,
  // but their memory, environment and files stay closed.
  if (::mount("proc", "/proc", "proc", MS_RDONLY | MS_NOSUID | MS_NODEV | MS_NOEXEC, nullptr) !=
          0 &&
      errno != EPERM) {
    throw_io_error("mount", "/proc");
  }
}

void drop_privileges() {
  // With no bounding set, a program gains no capability even if its user is root.
  int capability = 0;
  while (::prctl(PR_CAPBSET_DROP, capability, 0, 0, 0) == 0) ++capability;
  if (errno != EINVAL || ::prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) != 0)
    throw_io_error("drop", "privileges");
}

void forbid_inspection() { ::prctl(PR_SET_DUMPABLE, 0, 0, 0, 0); }

}  // namespace loam::os

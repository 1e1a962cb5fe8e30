#include "base/os/nameless_file.h"

#include <sys/mman.h>

#include <utility>

#include "base/links.h"

namespace loam::os {

NamelessFile make_nameless_file() {
  Descriptor file(::memfd_create("loam", MFD_CLOEXEC));
  if (!file) throw_io_error("make", "a file in memory");
  // In a namespace, /proc may know this process by another id than its own.
  std::string path = "/proc/" + link_target("/proc/self") + "/fd/" + std::to_string(file.get());
  return {std::move(file), std::move(path)};
}

}  // namespace loam::os

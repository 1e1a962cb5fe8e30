#include "provisioner/ssh/library.h"

#include <dlfcn.h>
#include <fmt/core.h>

#include <stdexcept>

namespace loam::provisioner::ssh {
namespace {

void* require_loaded(void* pointer) {
  if (pointer != nullptr) return pointer;
  throw std::runtime_error(fmt::format(
      "SSH connections need libssh 0.9 or later ({}). Install it: on Debian and Ubuntu the "
      "package is libssh-4.",
      ::dlerror()));
}

Library load_library() {
  void* handle = require_loaded(::dlopen("libssh.so.4", RTLD_NOW | RTLD_LOCAL));
  Library library;
#define LOAM_LIBSSH_LOAD(name) \
  library.ssh_##name =         \
      reinterpret_cast<decltype(&::ssh_##name)>(require_loaded(::dlsym(handle, "ssh_" #name)));
  LOAM_LIBSSH_FUNCTIONS(LOAM_LIBSSH_LOAD)
#undef LOAM_LIBSSH_LOAD
  return library;
}

}  // namespace

const Library& lib() {
  static const Library library = load_library();
  return library;
}

}  // namespace loam::provisioner::ssh

#include "base/unix_socket.h"

#include <sys/socket.h>
#include <sys/un.h>

namespace loam {

Descriptor connect_unix_socket(const std::string& path) {
  sockaddr_un address{.sun_family = AF_UNIX};
  if (path.size() >= sizeof address.sun_path) return {};
  path.copy(address.sun_path, path.size());
  Descriptor socket(::socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0));
  const int result = ::connect(socket.get(), reinterpret_cast<sockaddr*>(&address), sizeof address);
  return result == 0 ? std::move(socket) : Descriptor();
}

}  // namespace loam

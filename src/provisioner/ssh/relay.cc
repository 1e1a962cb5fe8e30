#include "provisioner/ssh/relay.h"

#include <sys/socket.h>

#include <array>
#include <cerrno>

namespace loam::provisioner::ssh {

Relay::Progress Relay::pump() {
  std::array<char, 32768> buffer;
  const ssize_t outgoing = ::recv(socket.get(), buffer.data(), buffer.size(), MSG_DONTWAIT);
  if (outgoing == 0 || (outgoing < 0 && errno != EAGAIN && errno != EINTR)) return Progress::ended;
  if (outgoing > 0 && lib().ssh_channel_write(channel.get(), buffer.data(),
                                              static_cast<std::uint32_t>(outgoing)) != outgoing) {
    return Progress::ended;
  }

  const int incoming =
      lib().ssh_channel_read_nonblocking(channel.get(), buffer.data(), buffer.size(), 0);
  if (incoming > 0) {
    const auto size = static_cast<std::size_t>(incoming);
    const bool sent = ::send(socket.get(), buffer.data(), size, MSG_NOSIGNAL) == incoming;
    return sent ? Progress::moved : Progress::ended;
  }
  if (incoming < 0 || lib().ssh_channel_is_eof(channel.get()) != 0) return Progress::ended;
  return outgoing > 0 ? Progress::moved : Progress::idle;
}

}  // namespace loam::provisioner::ssh

#include "provisioner/ssh/relay.h"

#include <array>
#include <utility>
#include "base/os/sockets.h"

namespace loam::provisioner::ssh {

Relay::Progress Relay::pump() {
  std::array<char, 32768> buffer;
  const std::optional<std::string_view> outgoing = os::receive_now(socket.get(), buffer);
  if (outgoing && outgoing->empty()) return Progress::ended;
  if (outgoing &&
      std::cmp_not_equal(lib().ssh_channel_write(channel.get(), outgoing->data(),
                                                 static_cast<std::uint32_t>(outgoing->size())),
                         outgoing->size())) {
    return Progress::ended;
  }

  const int incoming =
      lib().ssh_channel_read_nonblocking(channel.get(), buffer.data(), buffer.size(), 0);
  if (incoming > 0) {
    const auto size = static_cast<std::size_t>(incoming);
    const bool sent = os::send_bytes(socket.get(), {buffer.data(), size});
    return sent ? Progress::moved : Progress::ended;
  }
  if (incoming < 0 || lib().ssh_channel_is_eof(channel.get()) != 0) return Progress::ended;
  return outgoing ? Progress::moved : Progress::idle;
}

}  // namespace loam::provisioner::ssh

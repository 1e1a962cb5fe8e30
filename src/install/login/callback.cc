#include "install/login/callback.h"

#include <fmt/core.h>

#include <array>
#include <cstdint>
#include <list>
#include <stdexcept>
#include <vector>

#include "base/os/sockets.h"
#include "base/os/streams.h"
#include "base/strings.h"

namespace loam::install {
namespace {

/// A browser opens connections that it may never use, so none of them is waited for.
struct BrowserConnection {
  Descriptor socket;
  std::string received;

  /// False once it is of no more use.
  bool read_more() {
    constexpr std::size_t longest_request = 65536;
    std::array<char, 4096> buffer{};
    const std::string_view bytes = os::receive_now(socket.get(), buffer).value_or("");
    received += bytes;
    return !bytes.empty() && received.size() < longest_request;
  }

  [[nodiscard]] bool is_whole() const { return received.find("\r\n\r\n") != std::string::npos; }

  [[nodiscard]] net::Fields query() const {
    const auto words = split(received, ' ');
    const std::size_t mark = words.size() < 2 ? std::string_view::npos : words[1].find('?');
    return mark == std::string_view::npos ? net::Fields()
                                          : net::decode_query(words[1].substr(mark + 1));
  }

  void reply(std::string_view status, std::string_view text) const {
    const std::string message = fmt::format(
        "HTTP/1.1 {}\r\nContent-Type: text/plain\r\nContent-Length: {}\r\nConnection: "
        "close\r\n\r\n{}",
        status, text.size(), text);
    os::send_bytes(socket.get(), message);
  }
};

}  // namespace

LoginCallback::LoginCallback(int first_port, int last_port) {
  for (port_ = first_port; port_ <= last_port; ++port_) {
    socket_ = os::listen_on_loopback(port_);
    if (socket_) return;
  }
  throw std::runtime_error(
      fmt::format("no port from {} to {} is free for the browser's answer", first_port, last_port));
}

std::string LoginCallback::url() const { return fmt::format("http://localhost:{}/login", port_); }

std::optional<net::Fields> LoginCallback::wait(const std::string& state,
                                               const Cancellation* cancellation) const {
  constexpr std::chrono::milliseconds between_checks{100};
  std::list<BrowserConnection> connections;
  while (cancellation == nullptr || !cancellation->requested()) {
    std::vector<int> sockets{socket_.get()};
    for (const auto& connection : connections) sockets.push_back(connection.socket.get());
    const std::vector<bool> ready = os::wait_for_input(sockets, between_checks);

    auto next = connections.begin();
    for (std::size_t i = 1; i < ready.size(); ++i) {
      const auto connection = next++;
      if (!ready[i]) continue;
      if (connection->read_more() && !connection->is_whole()) continue;
      net::Fields query = connection->query();
      if (connection->is_whole() && net::field(query, "state") == state) {
        connection->reply("200 OK", "Loam has the answer. Return to the terminal.\n");
        return query;
      }
      connection->reply("400 Bad Request", "This is not the login that Loam is waiting for.\n");
      connections.erase(connection);
    }
    if (Descriptor accepted = os::accept_connection(socket_.get())) {
      connections.push_back({std::move(accepted)});
    }
  }
  return std::nullopt;
}

}  // namespace loam::install

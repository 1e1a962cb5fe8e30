#include "provisioner/ssh/session.h"

#include <fmt/core.h>

#include <array>
#include <stdexcept>
#include <vector>

#include "base/os/files.h"
#include "base/os/sockets.h"
#include "base/os/streams.h"

namespace loam::provisioner::ssh {

Session::Handle::Handle(int socket)
    : session_(lib().ssh_new()), socket_(socket), copy_(os::duplicate(socket).release()) {
  lib().ssh_options_set(session_, SSH_OPTIONS_FD, &copy_);
}

Session::Handle::~Handle() {
  lib().ssh_disconnect(session_);
  lib().ssh_free(session_);
  const bool is_open = os::is_same_file(os::file_status(socket_), os::file_status(copy_));
  const Descriptor closed_here(is_open ? copy_ : -1);
}

Session::Session(Descriptor socket, const Credentials& credentials,
                 std::chrono::milliseconds patience, const Cancellation& cancellation)
    : socket_(std::move(socket)),
      interruption_(cancellation, [this] { os::stop_all_traffic(socket_.get()); }),
      handle_(socket_.get()) {
  const auto set = [this](ssh_options_e option, const void* value) {
    require(lib().ssh_options_set(handle_.get(), option, value) == SSH_OK, "set up SSH");
  };
  // Only the connection block counts: the user's SSH configuration and known hosts do not.
  const bool read_configuration = false;
  set(SSH_OPTIONS_PROCESS_CONFIG, &read_configuration);
  set(SSH_OPTIONS_KNOWNHOSTS, "/dev/null");
  set(SSH_OPTIONS_GLOBAL_KNOWNHOSTS, "/dev/null");
  set(SSH_OPTIONS_HOST, "connected-already");
  set(SSH_OPTIONS_USER, credentials.host().user.c_str());
  if (const std::string algorithms = credentials.host_key_algorithms(); !algorithms.empty()) {
    set(SSH_OPTIONS_HOSTKEYS, algorithms.c_str());
  }
  callbacks_.size = sizeof callbacks_;
  callbacks_.userdata = this;
  callbacks_.channel_open_request_auth_agent_function = accept_agent_channel;
  lib().ssh_set_callbacks(handle_.get(), &callbacks_);

  set_patience(patience);
  require(lib().ssh_connect(handle_.get()) == SSH_OK, "start SSH with " + credentials.host().name);
  credentials.check_host_key(handle_.get());
  credentials.log_in(handle_.get());
  set_patience(std::chrono::hours(24));
}

Session::~Session() {
  if (tunnel_) os::stop_receiving(socket_.get());
}

void Session::require(bool worked, std::string_view action) const {
  if (worked) return;
  throw std::runtime_error(
      fmt::format("cannot {}: {}", action, lib().ssh_get_error(handle_.get())));
}

void Session::set_patience(std::chrono::milliseconds patience) {
  const long seconds = std::chrono::ceil<std::chrono::seconds>(patience).count();
  lib().ssh_options_set(handle_.get(), SSH_OPTIONS_TIMEOUT, &seconds);
}

Channel Session::open_channel() {
  Channel channel(lib().ssh_channel_new(handle_.get()));
  require(channel && lib().ssh_channel_open_session(channel.get()) == SSH_OK, "open a channel");
  return channel;
}

Channel Session::start(const std::string& command) {
  Channel channel = open_channel();
  require(lib().ssh_channel_request_exec(channel.get(), command.c_str()) == SSH_OK,
          "start a command");
  return channel;
}

ssh_channel Session::accept_agent_channel(ssh_session session, void* self) {
  Session& owner = *static_cast<Session*>(self);
  Descriptor agent =
      owner.agent_socket_.empty() ? Descriptor() : os::connect_unix_socket(owner.agent_socket_);
  if (!agent) return nullptr;
  owner.relays_.push_back({Channel(lib().ssh_channel_new(session)), std::move(agent)});
  return owner.relays_.back().channel.get();
}

bool Session::pump_relays() {
  bool busy = false;
  for (auto relay = relays_.begin(); relay != relays_.end();) {
    const Relay::Progress progress = relay->pump();
    busy |= progress != Relay::Progress::idle;
    relay = progress == Relay::Progress::ended ? relays_.erase(relay) : std::next(relay);
  }
  return busy;
}

void Session::wait_for_traffic() const {
  std::vector<int> watched{socket_.get()};
  for (const Relay& relay : relays_) watched.push_back(relay.socket.get());
  // Reading one channel may have fetched another's data, which would wake nobody.
  constexpr std::chrono::milliseconds longest_wait{100};
  os::wait_for_input(watched, longest_wait);
}

void Session::run(const std::string& command, const LineSplitter::Sink& output) {
  const Channel channel = open_channel();
  if (!agent_socket_.empty()) lib().ssh_channel_request_auth_agent(channel.get());
  require(lib().ssh_channel_request_pty_size(channel.get(), "xterm", 40, 80) == SSH_OK,
          "get a terminal");
  require(lib().ssh_channel_request_exec(channel.get(), command.c_str()) == SSH_OK,
          "start a command");

  LineSplitter lines(output);
  std::array<char, 16384> buffer;
  const auto show = [&](int from_errors) {
    const int count = lib().ssh_channel_read_nonblocking(channel.get(), buffer.data(),
                                                         buffer.size(), from_errors);
    if (count > 0) lines.add({buffer.data(), static_cast<std::size_t>(count)});
    return count;
  };
  for (;;) {
    const int errors = show(1);
    const int count = show(0);
    if (pump_relays() || count > 0 || errors > 0) continue;
    if (count == SSH_ERROR || lib().ssh_channel_is_eof(channel.get()) != 0) break;
    wait_for_traffic();
  }
  lines.flush();

  const int status = lib().ssh_channel_get_exit_status(channel.get());
  if (status < 0) throw std::runtime_error("it was killed, or the connection was lost");
  if (status > 0) throw std::runtime_error(fmt::format("Process exited with status {}", status));
}

Descriptor Session::tunnel_to(const Host& host) {
  Channel channel(lib().ssh_channel_new(handle_.get()));
  require(channel && lib().ssh_channel_open_forward(channel.get(), host.name.c_str(), host.port,
                                                    "127.0.0.1", 0) == SSH_OK,
          fmt::format("reach {}:{} from the bastion", host.name, host.port));
  auto ends = os::socket_pair();
  if (!ends) throw_io_error("make a tunnel to", host.name);
  Descriptor far_end = std::move(ends->back());
  os::stop_blocking(far_end.get());
  relays_.push_back({std::move(channel), std::move(ends->front())});
  tunnel_.emplace([this] {
    while (!relays_.empty()) {
      if (!pump_relays()) wait_for_traffic();
    }
  });
  return far_end;
}

}  // namespace loam::provisioner::ssh

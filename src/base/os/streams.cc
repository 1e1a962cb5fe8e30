#include "base/os/streams.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/eventfd.h>
#include <sys/ioctl.h>
#include <termios.h>
#include <unistd.h>

#include <cerrno>

namespace loam::os {
namespace {

/// Gives whether typing was shown before; false for what is no terminal.
bool show_typing(int fd, bool shown) {
  termios settings{};
  if (::tcgetattr(fd, &settings) != 0) return false;
  const bool was_shown = (settings.c_lflag & ECHO) != 0;
  if (shown != was_shown) settings.c_lflag ^= ECHO;
  ::tcsetattr(fd, TCSANOW, &settings);
  return was_shown;
}

}  // namespace

std::optional<std::string_view> read_some(int fd, std::span<char> buffer) {
  const ssize_t count = ::read(fd, buffer.data(), buffer.size());
  if (count < 0 && (errno == EINTR || errno == EAGAIN)) return std::nullopt;
  return std::string_view(buffer.data(), count < 0 ? 0 : static_cast<std::size_t>(count));
}

int write_stream(int fd, std::string_view text) {
  while (!text.empty()) {
    const ssize_t written = ::write(fd, text.data(), text.size());
    if (written >= 0) {
      text.remove_prefix(static_cast<std::size_t>(written));
    } else if (errno == EAGAIN) {  // Some parents leave their pipes non-blocking.
      pollfd writable{fd, POLLOUT, 0};
      ::poll(&writable, 1, -1);
    } else if (errno != EINTR) {
      return errno;
    }
  }
  return 0;
}

std::vector<bool> wait_for_input(const std::vector<int>& fds,
                                 std::optional<std::chrono::milliseconds> patience) {
  std::vector<pollfd> watched;
  watched.reserve(fds.size());
  for (const int fd : fds) watched.push_back({fd, POLLIN, 0});
  const int limit = patience ? static_cast<int>(patience->count()) : -1;
  while (::poll(watched.data(), watched.size(), limit) < 0 && errno == EINTR) {
  }
  std::vector<bool> ready(fds.size());
  for (std::size_t i = 0; i < ready.size(); ++i) ready[i] = watched[i].revents != 0;
  return ready;
}

Wakeup::Wakeup() : event_(::eventfd(0, EFD_CLOEXEC)) {
  if (!event_) throw_io_error("wait for", "input");
}

void Wakeup::signal() const { ::eventfd_write(event_.get(), 1); }

Descriptor duplicate(int fd) { return Descriptor(::fcntl(fd, F_DUPFD_CLOEXEC, 0)); }
bool stop_blocking(int fd) { return ::fcntl(fd, F_SETFL, O_NONBLOCK) == 0; }
void redirect(int fd, int target) { ::dup2(target, fd); }

void reserve_standard_streams() {
  int fd = 0;
  do {
    fd = ::open("/dev/null", O_RDWR);
  } while (fd >= 0 && fd <= standard_errors);
  if (fd >= 0) ::close(fd);
}

bool is_terminal(int fd) { return ::isatty(fd) != 0; }

bool is_in_background(int terminal) {
  const pid_t foreground = ::tcgetpgrp(terminal);
  return foreground >= 0 && foreground != ::getpgrp();
}

TerminalSize terminal_size(int fd) {
  winsize size{};
  if (::ioctl(fd, TIOCGWINSZ, &size) != 0) return {};
  return {size.ws_col, size.ws_row};
}

HiddenTyping::HiddenTyping(int fd) : fd_(fd), was_shown_(show_typing(fd, false)) {}

HiddenTyping::~HiddenTyping() {
  if (was_shown_) show_typing(fd_, true);
}

bool has_terminal() {
  return static_cast<bool>(Descriptor(::open("/dev/tty", O_RDONLY | O_CLOEXEC | O_NONBLOCK)));
}

}  // namespace loam::os

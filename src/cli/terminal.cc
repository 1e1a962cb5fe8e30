#include "cli/terminal.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <utility>

#include "base/os/streams.h"

namespace loam::cli {
namespace {

constexpr std::string_view erase_below = "\x1b[J";

/// Draws below the cursor and leaves that where it was. So erasing needs no count of lines, which
/// a resize would make wrong, and spares a password prompt that a provisioner writes by itself.
std::string status_drawing(std::string_view lines) {
  const auto count = std::ranges::count(lines, '\n');
  if (count == 0) return {};
  std::string down;  // Scrolls to make room, and keeps the column.
  for (std::ptrdiff_t i = 0; i < count; ++i) down += "\033D";
  // Up again, save the place, draw with wrapping off for the sake of wide characters, and go back.
  return fmt::format("{}\033[{}A\0337\033[?7l\n{}\033[?7h\0338", down, count,
                     lines.substr(0, lines.size() - 1));
}

bool ends_within_line(std::string_view text) {
  constexpr std::string_view reset = "\x1b[0m";
  while (text.ends_with(reset)) text.remove_suffix(reset.size());
  return !text.ends_with('\n');
}

}  // namespace

void Terminal::write_above_status(std::string_view text) {
  if (!text.empty()) line_is_open_ = ends_within_line(text);
  if (output_error_ != 0) return;
  if ((status_.empty() && !status_drawn_) || os::is_in_background(streams_.output)) {
    status_drawn_ = false;
    output_error_ = os::write_stream(streams_.output, text);
    return;
  }
  const bool draws = !status_.empty() && !line_is_open_;
  const bool erases = std::exchange(status_drawn_, draws);
  output_error_ = os::write_stream(streams_.output, fmt::format("{}{}{}", erases ? erase_below : "",
                                                                text, draws ? status_ : ""));
}

void Terminal::out(std::string_view text) {
  const std::lock_guard lock(writing_);
  if (streams_.take_output) {
    streams_.take_output(text);
  } else {
    write_above_status(text);
  }
}

void Terminal::err(std::string_view text) {
  const std::lock_guard lock(writing_);
  if (std::exchange(status_drawn_, false)) os::write_stream(streams_.output, erase_below);
  if (streams_.take_errors) {
    streams_.take_errors(text);
  } else {
    os::write_stream(streams_.errors, text);
  }
}

void Terminal::show_status(std::string_view lines) {
  std::string drawing = status_drawing(lines);
  const std::lock_guard lock(writing_);
  if (drawing == status_ && status_drawn_) return;
  status_ = std::move(drawing);
  write_above_status({});
}

bool Terminal::output_failed() const {
  const std::lock_guard lock(writing_);
  return output_error_ != 0 && output_error_ != EPIPE;
}

bool Terminal::read_more() {
  unread_.erase(0, std::exchange(unread_start_, 0));
  const os::Wakeup wakeup;
  const Cancellation::Subscription subscription(cancellation_, [&] { wakeup.signal(); });
  std::array<char, 16384> buffer;
  while (!os::wait_for_input({streams_.input, wakeup.fd()})[1]) {
    if (const auto bytes = os::read_some(streams_.input, buffer)) {
      unread_ += *bytes;
      return !bytes->empty();
    }
  }
  return false;
}

std::optional<std::string> Terminal::read_line() {
  std::size_t end = unread_.find('\n', unread_start_);
  while (end == std::string::npos) {
    const std::size_t searched = unread_.size() - unread_start_;
    if (!read_more()) break;
    end = unread_.find('\n', searched);
  }
  if (cancellation_.requested() || unread_start_ == unread_.size()) return std::nullopt;
  std::string line = unread_.substr(unread_start_, end - unread_start_);
  unread_start_ = end == std::string::npos ? unread_.size() : end + 1;
  if (line.ends_with('\r')) line.pop_back();
  // PowerShell starts what it pipes with a byte order mark.
  if (line.starts_with("\xEF\xBB\xBF")) line.erase(0, 3);
  return line;
}

std::optional<std::string> Terminal::read_secret_line() {
  const os::HiddenTyping hidden(streams_.input);
  return read_line();
}

std::optional<char> Terminal::read_byte() {
  if (unread_start_ == unread_.size() && !read_more()) return std::nullopt;
  return unread_[unread_start_++];
}

std::string Terminal::read_rest() {
  while (read_more()) {
  }
  return std::exchange(unread_, {});
}

bool Terminal::input_is_terminal() const { return os::is_terminal(streams_.input); }
bool Terminal::output_is_terminal() const { return os::is_terminal(streams_.output); }

std::size_t Terminal::output_width() const {
  constexpr std::size_t usual_width = 78;
  const std::size_t columns = os::terminal_size(streams_.output).columns;
  return columns != 0 ? columns : usual_width;
}

std::size_t Terminal::output_height() const {
  constexpr std::size_t usual_height = 24;
  const std::size_t rows = os::terminal_size(streams_.output).rows;
  return rows != 0 ? rows : usual_height;
}

}  // namespace loam::cli

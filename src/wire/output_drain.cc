#include "wire/output_drain.h"

#include <poll.h>
#include <sys/eventfd.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>

namespace loam::wire {
namespace {

constexpr std::size_t kept_line_count = 60;
constexpr std::size_t kept_line_bytes = 500;

Descriptor make_event() {
  Descriptor event(::eventfd(0, EFD_CLOEXEC));
  if (!event) throw_io_error("watch", "a provider's output");
  return event;
}

bool is_log_line(std::string_view line) {
  constexpr std::array<std::string_view, 4> levels{"[TRACE]", "[DEBUG]", "[INFO]", "[WARN]"};
  const std::string_view start = line.substr(0, 50);  // Room for a timestamp.
  return line.starts_with('{') || std::ranges::any_of(levels, [&](std::string_view level) {
           return start.find(level) != std::string_view::npos;
         });
}

void read_lines(Descriptor& pipe, LineSplitter& lines) {
  std::array<char, 65536> buffer;  // As large as a pipe, so one read empties it.
  const ssize_t count = ::read(pipe.get(), buffer.data(), buffer.size());
  if (count > 0) {
    lines.add({buffer.data(), static_cast<std::size_t>(count)});
  } else if (count == 0 || errno != EINTR) {
    lines.flush();
    pipe = Descriptor();
  }
}

}  // namespace

OutputDrain::OutputDrain(Descriptor output, Descriptor errors, LineSplitter::Sink log)
    : output_(std::move(output)),
      errors_(std::move(errors)),
      finish_request_(make_event()),
      log_(std::move(log)),
      reader_([this] { read_until_finished(); }) {}

OutputDrain::~OutputDrain() { finish(); }

void OutputDrain::read_until_finished() {
  LineSplitter output_lines([this](std::string_view line) { take_output_line(line); });
  LineSplitter error_lines([this](std::string_view line) { take_error_line(line); });
  for (bool last_round = false; !last_round && (output_ || errors_);) {
    std::array<pollfd, 3> watched{{{output_.get(), POLLIN, 0},
                                   {errors_.get(), POLLIN, 0},
                                   {finish_request_.get(), POLLIN, 0}}};
    ::poll(watched.data(), watched.size(), -1);
    if (watched[0].revents != 0) read_lines(output_, output_lines);
    if (watched[1].revents != 0) read_lines(errors_, error_lines);
    last_round = watched[2].revents != 0;
    if (watched[0].revents != 0 && !output_) {
      const std::lock_guard lock(mutex_);
      output_ended_ = true;
      changed_.notify_all();
    }
  }
  error_lines.flush();
  const std::lock_guard lock(mutex_);
  finished_ = true;
  changed_.notify_all();
}

void OutputDrain::take_output_line(std::string_view line) {
  {
    const std::lock_guard lock(mutex_);
    if (!first_line_) {
      first_line_ = line;
      changed_.notify_all();
      return;
    }
  }
  if (log_) log_(line);
}

void OutputDrain::take_error_line(std::string_view line) {
  if (log_) log_(line);
  if (is_log_line(line)) return;
  const std::lock_guard lock(mutex_);
  if (!panicked_ && (line.starts_with("panic: ") || line.starts_with("fatal error: "))) {
    panicked_ = true;
    kept_lines_.clear();
  }
  if (kept_lines_.size() == kept_line_count) {
    if (panicked_) return;
    kept_lines_.pop_front();
  }
  kept_lines_.emplace_back(line.substr(0, kept_line_bytes));
}

std::optional<std::string> OutputDrain::first_line(std::chrono::milliseconds patience) {
  std::unique_lock lock(mutex_);
  changed_.wait_for(lock, patience, [this] { return first_line_ || output_ended_ || finished_; });
  return first_line_;
}

void OutputDrain::finish() {
  ::eventfd_write(finish_request_.get(), 1);
  std::unique_lock lock(mutex_);
  changed_.wait(lock, [this] { return finished_; });
}

std::string OutputDrain::last_words() const {
  const std::lock_guard lock(mutex_);
  std::string text;
  for (const std::string& line : kept_lines_) text.append(text.empty() ? "" : "\n").append(line);
  return text;
}

}  // namespace loam::wire

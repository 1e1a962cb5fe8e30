#include "wire/output_drain.h"

#include <algorithm>
#include <array>

namespace loam::wire {
namespace {

constexpr std::size_t kept_line_count = 60;
constexpr std::size_t kept_line_bytes = 500;

bool is_log_line(std::string_view line) {
  constexpr std::array<std::string_view, 4> levels{"[TRACE]", "[DEBUG]", "[INFO]", "[WARN]"};
  const std::string_view start = line.substr(0, 50);  // Room for a timestamp.
  return line.starts_with('{') || std::ranges::any_of(levels, [&](std::string_view level) {
           return start.find(level) != std::string_view::npos;
         });
}

void read_lines(Descriptor& pipe, LineSplitter& lines) {
  std::array<char, 65536> buffer;  // As large as a pipe, so one read empties it.
  const std::optional<std::string_view> bytes = os::read_some(pipe.get(), buffer);
  if (!bytes) return;
  lines.add(*bytes);
  if (bytes->empty()) {
    lines.flush();
    pipe = Descriptor();
  }
}

}  // namespace

OutputDrain::OutputDrain(Descriptor output, Descriptor errors, LineSplitter::Sink log)
    : output_(std::move(output)),
      errors_(std::move(errors)),
      log_(std::move(log)),
      reader_([this] { read_until_finished(); }) {}

OutputDrain::~OutputDrain() { finish(); }

void OutputDrain::read_until_finished() {
  LineSplitter output_lines([this](std::string_view line) { take_output_line(line); });
  LineSplitter error_lines([this](std::string_view line) { take_error_line(line); });
  for (bool last_round = false; !last_round && (output_ || errors_);) {
    const std::vector<bool> ready =
        os::wait_for_input({output_.get(), errors_.get(), finish_request_.fd()});
    if (ready[0]) read_lines(output_, output_lines);
    if (ready[1]) read_lines(errors_, error_lines);
    last_round = ready[2];
    if (ready[0] && !output_) {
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
  finish_request_.signal();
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

#include "server/worker/run/run_log.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "base/strings.h"
#include "render/text.h"

namespace loam::server::worker {
namespace {

constexpr std::size_t most_errors = 10;
constexpr std::size_t longest_error = 4096;

/// The lines of a tree start with their unit in brackets.
std::string_view without_unit_label(std::string_view line) {
  const std::size_t end = line.find(']');
  if (!line.starts_with('[') || end == std::string_view::npos) return line;
  return line.substr(std::min(end + 2, line.size()));
}

}  // namespace

void RunLog::add_line(std::string_view line) {
  const std::string_view unlabelled = without_unit_label(line);
  if (unlabelled.starts_with("Error: ") || unlabelled.starts_with("Warning: "))
    has_diagnostics_ = true;
  std::string shown = secrets_.masked(std::string(line));
  if (has_diagnostics_) shown = stored_secrets_.masked(std::move(shown));
  shown = render::printable(shown);
  look_for_error(without_unit_label(shown));
  if (size_ > longest_log) return;
  size_ += shown.size() + 1;
  append(size_ > longest_log
             ? fmt::format("The log has reached {} MiB. The rest is left out.", longest_log >> 20)
             : shown);
}

void RunLog::add_stored_secrets(std::string_view lines) {
  if (lines.empty()) return;
  for (const std::string_view line : split(lines, '\n')) stored_secrets_.add(line);
}

void RunLog::say(std::string_view text) {
  append(render::printable(secrets_.masked(std::string(text))));
}

void RunLog::look_for_error(std::string_view line) {
  constexpr std::string_view heading = "Error: ";
  constexpr std::string_view subject = "  with ";
  if (line.starts_with(heading)) {
    is_in_error_ = errors_.size() < most_errors;
    if (!is_in_error_) return;
    errors_.emplace_back();
    line.remove_prefix(heading.size());
  }
  if (!is_in_error_) return;
  TfError& error = errors_.back();
  if (line.starts_with("Code: ") || error.error_description.size() + line.size() > longest_error) {
    error.error_description = trim(error.error_description);
    is_in_error_ = false;
  } else if (line.starts_with(subject) && line.ends_with(',') && error.resource_address.empty()) {
    error.resource_address = line.substr(subject.size(), line.size() - subject.size() - 1);
  } else {
    error.error_description.append(line) += '\n';
  }
}

void RunLog::append(const std::string& line) {
  const std::lock_guard lock(mutex_);
  pending_.append(line) += '\n';
}

std::string RunLog::take() {
  const std::lock_guard lock(mutex_);
  return std::exchange(pending_, {});
}

}  // namespace loam::server::worker

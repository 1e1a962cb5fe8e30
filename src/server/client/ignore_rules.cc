#include "server/client/ignore_rules.h"

#include <algorithm>
#include <utility>

#include "base/file.h"
#include "base/os/files.h"
#include "base/strings.h"

namespace loam::server::client {
namespace {

std::vector<std::string> segments_of(std::string_view path) {
  const auto parts = split(path, '/');
  return {parts.begin(), parts.end()};
}

/// `**` takes any number of segments. Only the last one met is ever given more.
bool segments_match(const std::vector<std::string>& pattern, const std::vector<std::string>& path) {
  std::size_t at = 0;
  std::size_t resume_at = std::string::npos;
  for (std::size_t taken = 0, next = 0; next < path.size();) {
    if (at < pattern.size() && pattern[at] == "**") {
      resume_at = ++at;
      taken = next;
    } else if (at < pattern.size() && os::matches_pattern(pattern[at], path[next])) {
      ++at;
      ++next;
    } else if (resume_at != std::string::npos) {
      at = resume_at;
      next = ++taken;
    } else {
      return false;
    }
  }
  return at == pattern.size();
}

}  // namespace

void IgnoreRules::add_file(const std::string& path) {
  constexpr std::string_view include = "#!include:";
  const std::string text = read_file(path);
  for (const std::string_view line : split(text, '\n')) {
    add_line(line);
    if (!line.starts_with(include)) continue;
    const std::string included =
        read_file(resolve_path(parent_path(path), trim(line.substr(include.size()))));
    for (const std::string_view other : split(included, '\n')) add_line(other);
  }
}

void IgnoreRules::add_line(std::string_view line) {
  while (line.ends_with('\r') || (line.ends_with(' ') && !line.ends_with("\\ "))) {
    line.remove_suffix(1);
  }
  if (line.empty() || line.starts_with('#')) return;
  Rule rule{.negated = line.starts_with('!'), .only_folders = line.ends_with('/')};
  if (rule.negated) line.remove_prefix(1);
  if (rule.only_folders) line.remove_suffix(1);
  const bool at_any_depth = line.find('/') == std::string_view::npos;
  rule.segments = segments_of(line.starts_with('/') ? line.substr(1) : line);
  if (at_any_depth) rule.segments.insert(rule.segments.begin(), "**");
  rules_.push_back(std::move(rule));
}

bool IgnoreRules::ignores(std::string_view path, bool is_folder) const {
  const std::vector<std::string> segments = segments_of(path);
  const auto last = std::find_if(rules_.rbegin(), rules_.rend(), [&](const Rule& rule) {
    return (is_folder || !rule.only_folders) && segments_match(rule.segments, segments);
  });
  return last != rules_.rend() && !last->negated;
}

}  // namespace loam::server::client

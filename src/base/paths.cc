#include "base/paths.h"

#include <algorithm>
#include <vector>

#include "base/strings.h"

namespace loam {
namespace {

std::vector<std::string_view> segments_of(std::string_view path) {
  std::vector<std::string_view> parts = split(path, '/');
  std::erase(parts, "");
  return parts;
}

}  // namespace

std::string relative_path(std::string_view from, std::string_view to) {
  const auto start = segments_of(from);
  const auto end = segments_of(to);
  const auto [left, entered] = std::ranges::mismatch(start, end);
  std::vector<std::string> steps(static_cast<std::size_t>(start.end() - left), "..");
  for (auto step = entered; step != end.end(); ++step) steps.emplace_back(*step);
  return steps.empty() ? "." : join(steps, "/");
}

bool is_within(std::string_view folder, std::string_view path) {
  return path.starts_with(folder) &&
         (folder == "/" || path.size() == folder.size() || path[folder.size()] == '/');
}

}  // namespace loam

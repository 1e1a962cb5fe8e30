#include "base/links.h"

#include <unistd.h>

#include <algorithm>
#include <array>
#include <climits>
#include <vector>

#include "base/file.h"
#include "base/os/files.h"
#include "base/strings.h"

namespace loam {

std::string link_target(const std::string& path) {
  std::array<char, PATH_MAX> target{};
  const ssize_t size = ::readlink(path.c_str(), target.data(), target.size());
  return {target.data(), static_cast<std::size_t>(std::max<ssize_t>(size, 0))};
}

std::optional<std::string> resolve_beneath(const std::string& root, std::string_view path) {
  constexpr int most_links = 40;   // As many as Linux follows.
  std::vector<std::string> ahead;  // The next part is last.
  const auto go_through = [&](std::string_view way) {
    const auto parts = split(way, '/');
    ahead.insert(ahead.end(), parts.rbegin(), parts.rend());
    return !way.starts_with('/');
  };
  if (!go_through(path)) return std::nullopt;
  std::string here = ".";
  for (int links = 0; !ahead.empty();) {
    std::string next = resolve_path(here, ahead.back());
    ahead.pop_back();
    const std::string whole = resolve_path(root, next);
    // A path too long to examine could hide a link.
    if (next == ".." || whole.size() >= PATH_MAX) return std::nullopt;
    const std::string target = next == "." ? "" : link_target(whole);
    if (target.empty()) {
      here = std::move(next);
    } else if (++links > most_links || !go_through(target)) {
      return std::nullopt;
    }
  }
  return here;
}

std::string resolve_given_path(std::string_view base, std::string_view path) {
  constexpr std::string_view upwards = "/../";
  const std::size_t last = path.rfind(upwards);
  if (last == std::string_view::npos) return resolve_path(base, path);
  const std::size_t rest = last + upwards.size();
  std::string folder(path.substr(0, rest));
  if (!folder.starts_with('/')) folder = std::string(base) + "/" + folder;
  const auto reached = os::file_status(folder);
  if (!reached || os::is_same_file(reached, os::file_status(clean_path(folder)))) {
    return resolve_path(base, path);
  }
  return clean_path(os::real_path(folder) + "/" + std::string(path.substr(rest)));
}

}  // namespace loam

#include "server/api/routes/records.h"

#include <algorithm>
#include <vector>

#include "base/strings.h"

namespace loam::server::api {

bool has_wildcard(std::string_view parent) {
  const std::vector<std::string_view> segments = split(parent, '/');
  return std::find(segments.begin(), segments.end(), "-") != segments.end();
}

bool lies_under(std::string_view name, std::string_view parent) {
  const std::vector<std::string_view> wanted = split(parent, '/');
  const std::vector<std::string_view> found = split(name, '/');
  return wanted.size() < found.size() && std::equal(
                                             wanted.begin(), wanted.end(), found.begin(),
                                             [](std::string_view one, std::string_view other) {
                                               return one == "-" || one == other;
                                             });
}

}  // namespace loam::server::api

#include "server/model/names.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/file.h"
#include "base/hash.h"
#include "base/strings.h"
#include "server/model/refusal.h"

namespace loam::server {

std::string id_of(std::string_view name) { return std::string(name.substr(name.rfind('/') + 1)); }

std::string parent_of(std::string_view name) {
  for (int dropped = 0; dropped < 2; ++dropped) {
    const std::size_t slash = name.rfind('/');
    name = name.substr(0, slash == std::string_view::npos ? 0 : slash);
  }
  return std::string(name);
}

std::string location_of(std::string_view name) {
  std::string location(name);
  while (std::ranges::count(location, '/') > 3) location = parent_of(location);
  return location;
}

void check_id(std::string_view id, std::string_view what) {
  constexpr std::size_t longest = 63;
  if (id.empty() || id.size() > longest || id.front() == '-' || id.back() == '-' ||
      id.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789-") != std::string_view::npos) {
    throw Refusal(Refusal::Code::invalid_argument,
                  fmt::format("{} is not a valid {} id. Use 1 to {} lower-case letters, digits and "
                              "inner hyphens.",
                              quote(id.substr(0, 2 * longest)), what, longest));
  }
}

std::string random_id(std::string_view prefix) {
  return fmt::format("{}-{}", prefix, to_hex(random_bytes(8)));
}

std::string repository_key(std::string_view address) {
  if (address.starts_with("file://")) address.remove_prefix(7);
  std::string key;
  if (address.starts_with('/')) {
    key = clean_path(address);
  } else {
    const std::size_t scheme = address.find("://");
    if (scheme != std::string_view::npos) address.remove_prefix(scheme + 3);
    // Without a scheme, a colon starts the path, as in "git@host:owner/name".
    const std::size_t end = std::min(
        address.find_first_of(scheme != std::string_view::npos ? "/" : "/:"), address.size());
    std::string_view host = address.substr(0, end);
    host.remove_prefix(host.rfind('@') + 1);
    host = host.substr(0, host.find(':'));
    const std::string path(address.substr(std::min(end + 1, address.size())));
    key = ascii_lower(std::string(host) + clean_path("/" + path));
  }
  if (key.ends_with(".git")) key.resize(key.size() - 4);
  if (key.ends_with('/')) key.pop_back();
  return key;
}

}  // namespace loam::server

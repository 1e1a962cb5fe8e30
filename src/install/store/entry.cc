#include "install/store/entry.h"

#include <fmt/core.h>

#include <tuple>

#include "base/hash.h"
#include "base/links.h"
#include "base/os/files.h"
#include "base/os/locks.h"

namespace loam::install {
namespace {

std::string short_digest(std::string_view text) {
  return to_hex(digest(Digest::sha256, text).substr(0, 16));
}

}  // namespace

std::string store_entry(const std::string& store, const PackageId& id, std::string_view hash) {
  return fmt::format("{}/{}_{}_{}", store, id.provider.type, id.version.text(),
                     short_digest(fmt::format("{} {}", id.text(), hash)));
}

std::string linked_entry(const std::string& link) {
  const std::string target = link_target(link);
  if (!target.starts_with('/')) return {};
  const std::string entry = parent_path(target);
  return file_name(parent_path(entry)) == provider_store_name ? entry : "";
}

// A store that this user may only read serves all the same, so failures are ignored below.

Descriptor lease_entry(const std::string& entry) {
  Descriptor folder = os::open_file(entry, os::Opening::folder);
  if (folder) {
    os::take_shared_lease(folder.get());
    os::touch(entry);
  }
  return folder;
}

Descriptor use_linked_entry(const std::string& link) {
  const std::string entry = linked_entry(link);
  if (entry.empty()) return {};
  Descriptor lease = lease_entry(entry);
  const std::string record = fmt::format("{}/users/{}", entry, short_digest(link));
  std::ignore = os::make_symbolic_link(link, record);
  return lease;
}

std::vector<std::string> entry_users(const std::string& entry) {
  const std::string folder = entry + "/users";
  std::vector<std::string> links;
  if (file_kind(folder) != FileKind::directory) return links;
  for (const DirectoryEntry& record : list_directory(folder)) {
    std::string link = link_target(resolve_path(folder, record.name));
    if (file_name(linked_entry(link)) == file_name(entry)) links.push_back(std::move(link));
  }
  return links;
}

}  // namespace loam::install

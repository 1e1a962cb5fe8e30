#include "install/store/cache.h"

#include <fmt/core.h>

#include <algorithm>
#include <ctime>
#include <map>
#include <set>
#include <system_error>
#include <tuple>

#include "base/os/files.h"
#include "base/os/locks.h"
#include "base/strings.h"
#include "install/modules/store.h"
#include "install/package_hash.h"
#include "install/store/entry.h"
#include "install/store/staging.h"
#include "net/url.h"

namespace loam::install {
namespace {

constexpr std::chrono::days cache_grace{30};

/// The paths in a folder that other processes may be changing, or removing.
std::vector<std::string> cache_children(const std::string& folder) {
  std::vector<std::string> paths;
  try {
    for (const DirectoryEntry& entry : list_directory(folder)) {
      paths.push_back(resolve_path(folder, entry.name));
    }
  } catch (const std::system_error& failure) {
    if (failure.code() != std::errc::no_such_file_or_directory &&
        failure.code() != std::errc::not_a_directory) {
      throw;
    }
  }
  return paths;
}

bool is_unfinished(const std::string& path) { return file_name(path).starts_with('.'); }

struct DiskUse {
  std::uint64_t bytes = 0;
  std::time_t last_read = 0;
};

void add_disk_use(const std::string& path, DiskUse& use) {
  const auto status = os::link_status(path);
  if (!status) return;
  if (status->type == os::FileType::directory) {
    for (const std::string& child : cache_children(path)) add_disk_use(child, use);
  } else if (status->type == os::FileType::regular) {
    use.bytes += status->size;
    use.last_read = std::max(use.last_read, status->read.seconds);
  }
}

/// The stores set a package's time when they use it. Of the rest, only reading leaves a trace.
CacheItem examine_item(CacheItem::Kind kind, const std::string& path) {
  DiskUse use;
  add_disk_use(path, use);
  const os::FileStatus status = os::file_status(path).value_or(os::FileStatus());
  const bool is_package = kind == CacheItem::Kind::provider || kind == CacheItem::Kind::module;
  const std::time_t used = std::max(status.modified.seconds, is_package ? 0 : use.last_read);
  return {.kind = kind,
          .path = path,
          .bytes = use.bytes,
          .idle = std::chrono::seconds(std::max<std::time_t>(0, std::time(nullptr) - used))};
}

struct ModuleNote {
  std::string path;
  std::string name;
};

/// The notes of the module store, by the package that they name.
std::multimap<std::string, ModuleNote> module_notes(const std::string& store) {
  std::multimap<std::string, ModuleNote> notes;
  for (const std::string& origin : cache_children(store + "/origins")) {
    for (const std::string& path : cache_children(origin)) {
      if (file_kind(path) != FileKind::regular) continue;
      const std::string text = read_file_if_present(path).value_or("");
      const auto lines = split(text, '\n');
      if (lines.size() < 3) continue;
      const std::string revision = net::percent_decode(file_name(path));
      notes.emplace(lines[0], ModuleNote{path, fmt::format("{} {:.20}", lines[2], revision)});
    }
  }
  return notes;
}

/// Empty if a running process holds a lease on the folder.
Descriptor lock_unless_leased(const std::string& folder) {
  Descriptor lock = os::open_file(folder, os::Opening::folder);
  return lock && os::try_only_lease(lock.get()) ? std::move(lock) : Descriptor();
}

bool is_due(const CacheItem& item, const PruneOptions& options) {
  if (options.idle) return item.idle >= *options.idle;
  return item.kind == CacheItem::Kind::provider ? item.users.empty() : item.idle >= cache_grace;
}

/// All at once, so that nobody finds half of it.
void discard_folder(const std::string& folder) {
  Staging(parent_path(folder), "prune", nullptr).discard(folder);
}

/// Removes the notes whose packages are gone, and all else of origins that have none left.
void sweep_module_store(const std::string& store) {
  std::set<std::string> live_origins;
  for (const auto& [package, note] : module_notes(store)) {
    if (file_kind(fmt::format("{}/packages/{}", store, package)) == FileKind::missing) {
      remove_tree(note.path);
    } else {
      live_origins.insert(parent_path(note.path));
    }
  }
  for (const std::string& origin : cache_children(store + "/origins")) {
    if (!live_origins.contains(origin)) remove_tree(origin);
  }
  Staging::sweep(store + "/packages");
}

}  // namespace

std::vector<CacheItem> list_cache(const std::string& cache_directory) {
  using Kind = CacheItem::Kind;
  const std::string modules = resolve_path(cache_directory, install::modules::store_name);
  const std::pair<Kind, std::string> folders[] = {
      {Kind::provider, resolve_path(cache_directory, provider_store_name)},
      {Kind::module, modules + "/packages"},
      {Kind::schema, cache_directory + "/schemas"},
      {Kind::checksum, resolve_path(cache_directory, hash_notes_name)}};
  const auto notes = module_notes(modules);
  std::vector<CacheItem> items;
  for (const auto& [kind, folder] : folders) {
    for (const std::string& path : cache_children(folder)) {
      if (is_unfinished(path)) continue;
      CacheItem& item = items.emplace_back(examine_item(kind, path));
      if (kind == Kind::provider) {
        item.name = read_file_if_present(path + "/about").value_or(file_name(path));
        item.users = entry_users(path);
      } else if (kind == Kind::module) {
        const auto note = notes.find(file_name(path));
        item.name = note == notes.end() ? file_name(path) : note->second.name;
      }
    }
  }
  std::ranges::sort(
      items, {}, [](const CacheItem& item) { return std::tie(item.kind, item.name, item.path); });
  return items;
}

Pruned prune_cache(const std::string& cache_directory, const PruneOptions& options) {
  using Kind = CacheItem::Kind;
  const std::string modules = resolve_path(cache_directory, install::modules::store_name);
  const Descriptor modules_lock = lock_unless_leased(modules);
  Pruned result;
  for (CacheItem& item : list_cache(cache_directory)) {
    if (!is_due(item, options)) continue;
    const bool is_provider = item.kind == Kind::provider;
    const Descriptor lock = is_provider ? lock_unless_leased(item.path) : Descriptor();
    if ((is_provider && !lock) || (item.kind == Kind::module && !modules_lock)) {
      result.busy.push_back(std::move(item));
      continue;
    }
    // An `init` may have linked to it since it was listed.
    if (is_provider && entry_users(item.path).size() > item.users.size()) continue;
    if (!options.dry_run) {
      item.kind == Kind::checksum ? remove_tree(item.path) : discard_folder(item.path);
    }
    result.removed.push_back(std::move(item));
  }
  if (options.dry_run) return result;
  Staging::sweep(resolve_path(cache_directory, provider_store_name));
  if (modules_lock) sweep_module_store(modules);
  return result;
}

}  // namespace loam::install

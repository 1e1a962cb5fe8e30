#include "install/store/staging.h"

#include <fmt/core.h>

#include <cerrno>
#include <stdexcept>
#include <system_error>
#include <thread>

#include "base/hash.h"
#include "base/os/files.h"
#include "base/os/locks.h"

namespace loam::install {
namespace {

constexpr std::string_view staging_prefix = ".loam-staging-";
constexpr std::string_view staging_lock_suffix = ".lock";

/// Empty if another has it.
Descriptor try_staging_lock(const std::string& folder) {
  const std::string path = folder + std::string(staging_lock_suffix);
  Descriptor file = os::open_file(path, os::Opening::lock_file);
  if (!file) throw_io_error("create", path);
  if (!os::try_only_lease(file.get())) {
    if (errno == EWOULDBLOCK) return {};
    throw_io_error("lock", path);
  }
  // The last owner may have removed this file since it was opened.
  return os::is_still_at(file.get(), path) ? std::move(file) : Descriptor();
}

/// The caller holds the lock.
void remove_staging(const std::string& folder) {
  remove_tree(folder);
  remove_tree(folder + std::string(staging_lock_suffix));
}

}  // namespace

Staging::Staging(const std::string& root, std::string_view key, const Cancellation* cancellation)
    : folder_(fmt::format("{}/{}{}", root, staging_prefix,
                          to_hex(digest(Digest::sha256, key).substr(0, 12)))) {
  create_directories(root);
  for (lock_ = try_staging_lock(folder_); !lock_; lock_ = try_staging_lock(folder_)) {
    if (cancellation != nullptr && cancellation->requested()) {
      throw std::runtime_error("the wait for another process was interrupted");
    }
    std::this_thread::sleep_for(std::chrono::milliseconds(20));
  }
  remove_tree(folder_);
  create_directories(folder_);
}

Staging::~Staging() {
  try {
    remove_staging(folder_);
  } catch (const std::system_error&) {
    return;  // What is left is hidden, and harms nothing.
  }
}

void Staging::put(std::string_view name, const std::string& destination) const {
  create_directories(parent_path(destination));
  const std::string prepared = path(name);
  if (os::rename_file(prepared, destination)) return;
  discard(destination);
  if (!os::rename_file(prepared, destination)) throw_io_error("create", destination);
}

void Staging::discard(const std::string& unwanted) const {
  if (!os::rename_file(unwanted, path("discarded")) && errno != ENOENT) {
    throw_io_error("remove", unwanted);
  }
}

void Staging::sweep(const std::string& root) {
  if (file_kind(root) != FileKind::directory) return;
  for (const DirectoryEntry& entry : list_directory(root)) {
    std::string_view name = entry.name;
    if (!name.starts_with(staging_prefix) || !name.ends_with(staging_lock_suffix)) continue;
    name.remove_suffix(staging_lock_suffix.size());
    const std::string folder = resolve_path(root, name);
    if (const Descriptor lock = try_staging_lock(folder)) remove_staging(folder);
  }
}

}  // namespace loam::install

#include "install/store/shelf.h"

#include <system_error>

#include "base/os/files.h"
#include "install/store/entry.h"

namespace loam::install {

Shelf::Shelf(const CliConfig& cli_config, const Layout& layout)
    : root_(layout.providers()),
      own_root_(root_),
      cache_directory_(cli_config.cache_directory),
      store_allowed_(cli_config.use_package_store) {
  if (!cli_config.plugin_cache_directory.empty()) {
    root_ = resolve_path(layout.directory, cli_config.plugin_cache_directory);
  } else if (store_allowed_ && !cache_directory_.empty()) {
    root_ = resolve_path(cache_directory_, provider_store_name);
    is_store_ = true;
  }
}

bool Shelf::is_unwanted_link(const std::string& directory) const {
  return !store_allowed_ && !linked_entry(directory).empty();
}

std::optional<ShelvedPackage> Shelf::find(const PackageId& id,
                                          const std::set<std::string>& hashes) const {
  if (is_unwanted_link(unpacked_path(root_, id))) return std::nullopt;
  for (const std::string& given : hashes) {
    ShelvedPackage package{
        .directory = unpacked_path(root_, id),
        .hash = given.starts_with("h1:") ? given : recall_unpacked_hash(given, cache_directory_)};
    if (package.hash.empty()) continue;
    if (is_store_) {
      const std::string entry = store_entry(root_, id, package.hash);
      package.lease = lease_entry(entry);
      package.directory = entry + "/package";
    }
    if (hash_if_sound(package.directory, cache_directory_) == package.hash) return package;
  }
  return std::nullopt;
}

std::optional<ShelvedPackage> Shelf::find_unverified(const PackageId& id) const {
  if (is_store_ || root_ == own_root_) return std::nullopt;
  ShelvedPackage package{.directory = unpacked_path(root_, id)};
  package.hash = hash_if_sound(package.directory, cache_directory_);
  if (package.hash.empty()) return std::nullopt;
  return package;
}

ShelvedPackage Shelf::obtain(const PackageId& id, const Artifact& artifact,
                             const std::set<std::string>& locked, const Fetching& fetching) const {
  // A lock with checksums says which package is meant, whatever the source has by now.
  const std::set<std::string> wanted =
      locked.empty() ? claimed_hashes(artifact, cache_directory_) : locked;
  if (auto package = find(id, wanted)) return *std::move(package);
  if (is_store_ && !is_usable_store()) {
    Shelf own = *this;
    own.root_ = own_root_;
    own.is_store_ = false;
    return own.obtain(id, artifact, locked, fetching);
  }

  const Staging staging(root_, id.text(), fetching.cancellation);
  if (auto package = find(id, wanted)) return *std::move(package);  // Another process was quicker.
  using Access = FetchedPackage::Access;
  const FetchedPackage fetched(artifact, locked, staging, fetching,
                               is_store_ ? Access::read_only : Access::writable);
  if (find_program(staging.path("package"), id.provider).empty()) {
    throw PackageError(artifact.origin + " holds no program named terraform-provider-" +
                       id.provider.type);
  }
  fetched.remember_archive(cache_directory_);
  // Another process may be running what is there, so it stays if it is the same.
  if (auto package = find(id, {fetched.hash()})) return *std::move(package);
  fetched.remember_files(cache_directory_);
  return place(id, staging, fetched.hash());
}

bool Shelf::is_usable_store() const {
  if (!is_store_) return false;
  try {
    create_directories(root_);
  } catch (const std::system_error&) {
    return false;
  }
  return os::is_writable(root_) && os::can_hold_programs(root_);
}

ShelvedPackage Shelf::place(const PackageId& id, const Staging& staging,
                            const std::string& hash) const {
  if (!is_store_) {
    staging.put("package", unpacked_path(root_, id));
    return {unpacked_path(root_, id), hash};
  }
  staging.put("package", staging.path("entry/package"));
  replace_file(staging.path("entry/about"), id.text(), 0444);
  create_directories(staging.path("entry/users"));
  Descriptor lease = lease_entry(staging.path("entry"));
  const std::string entry = store_entry(root_, id, hash);
  staging.put("entry", entry);
  return {entry + "/package", hash, std::move(lease)};
}

}  // namespace loam::install

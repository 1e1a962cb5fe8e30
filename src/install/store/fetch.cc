#include "install/store/fetch.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/os/files.h"
#include "net/archive.h"

namespace loam::install {
namespace {

bool allows_any(const std::set<std::string>& allowed, const std::set<std::string>& checksums) {
  return std::ranges::any_of(checksums,
                             [&](const auto& hash) { return allows_hash(allowed, hash); });
}

void require_expected(const Artifact& artifact, const std::set<std::string>& checksums) {
  if (allows_any(artifact.expected, checksums)) return;
  throw PackageError(artifact.origin + " does not have the checksum that its source gives for it");
}

/// Folders stay writable, so that deleting the cache needs no special care.
void forbid_writing(const std::string& folder) {
  for (const DirectoryEntry& entry : list_directory(folder)) {
    const std::string path = resolve_path(folder, entry.name);
    if (entry.kind == FileKind::directory) {
      forbid_writing(path);
    } else if (const auto status = os::file_status(path);
               !status || !os::set_permissions(path, status->permissions & 0555U)) {
      throw_io_error("protect", path);
    }
  }
}

/// Archives made on Windows have no modes.
void allow_running(const std::string& folder) {
  for (const DirectoryEntry& entry : list_directory(folder)) {
    if (!entry.name.starts_with("terraform-provider-")) continue;
    const std::string path = resolve_path(folder, entry.name);
    if (!os::set_permissions(path, 0755)) throw_io_error("change the mode of", path);
  }
}

}  // namespace

FetchedPackage::FetchedPackage(const Artifact& artifact, const std::set<std::string>& locked,
                               const Staging& staging, const Fetching& fetching, Access access) {
  const std::string archive = artifact.download ? staging.path("archive") : artifact.archive;
  if (artifact.download) artifact.download(archive, fetching.progress);
  archive_hash_ = hash_archive(archive, artifact.download ? "" : fetching.cache_directory);
  // What can be refused without unpacking it is never unpacked.
  const auto is_of_files = [](const std::string& hash) { return hash.starts_with("h1:"); };
  if (std::ranges::none_of(artifact.expected, is_of_files)) {
    require_expected(artifact, {archive_hash_});
  }
  const std::string folder = staging.path("package");
  create_directories(folder);
  try {
    net::unpack_archive(archive, folder, {.cancellation = fetching.cancellation});
  } catch (const net::ArchiveError& failure) {
    throw PackageError(fmt::format("{} cannot be unpacked: {}", artifact.origin, failure.what()));
  }
  allow_running(folder);
  if (access == Access::read_only) forbid_writing(folder);
  contents_ = hash_new_package(folder);
  require_expected(artifact, {archive_hash_, hash()});
  require_locked(locked, {archive_hash_, hash()}, artifact);
}

void FetchedPackage::remember_archive(const std::string& cache_directory) const {
  remember_unpacked_hash(archive_hash_, hash(), cache_directory);
}

void FetchedPackage::remember_files(const std::string& cache_directory) const {
  remember_package_hash(contents_, cache_directory);
}

std::set<std::string> claimed_hashes(const Artifact& artifact, const std::string& cache_directory) {
  if (artifact.archive.empty()) return artifact.expected;
  return {hash_archive(artifact.archive, cache_directory)};
}

std::string hash_artifact(const Artifact& artifact, const std::string& scratch_root,
                          const Fetching& fetching) {
  const std::string& cache = fetching.cache_directory;
  if (!artifact.directory.empty()) return hash_package(artifact.directory, cache);
  if (const auto claimed = claimed_hashes(artifact, cache); claimed.size() == 1) {
    if (std::string known = recall_unpacked_hash(*claimed.begin(), cache); !known.empty()) {
      return known;
    }
  }
  const Staging staging(scratch_root, "hash " + artifact.origin, fetching.cancellation);
  const FetchedPackage fetched(artifact, {}, staging, fetching);
  fetched.remember_archive(cache);
  return fetched.hash();
}

std::set<std::string> confirmed_hashes(const Artifact& artifact, const std::string& hash,
                                       const std::string& cache_directory) {
  std::set<std::string> hashes = artifact.vouched;
  hashes.insert(hash);
  for (const std::string& expected : artifact.expected) {
    if (recall_unpacked_hash(expected, cache_directory) == hash) hashes.insert(expected);
  }
  return hashes;
}

void require_locked(const std::set<std::string>& locked, const std::set<std::string>& checksums,
                    const Artifact& artifact) {
  if (allows_any(locked, checksums)) return;
  throw LockMismatch(artifact.origin + " matches none of the checksums in the lock file");
}

}  // namespace loam::install

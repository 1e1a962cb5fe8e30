#include "install/package_hash.h"

#include <fmt/core.h>

#include <algorithm>
#include <chrono>
#include <ctime>
#include <functional>
#include <stdexcept>
#include <system_error>
#include <thread>
#include <vector>

#include "base/file.h"
#include "base/hash.h"
#include "base/os/files.h"

namespace loam::install {
namespace {

// A file's times are coarse, so one that has just changed may change again without a trace.
constexpr std::time_t settling_seconds = 2;
// Where they have fractions of a second, they move with the kernel's tick of at most 10 ms.
constexpr std::chrono::milliseconds settling_tick{12};

void list_package_files(const std::string& directory, const std::string& prefix,
                        std::vector<std::string>& names) {
  for (const DirectoryEntry& entry : list_directory(resolve_path(directory, prefix))) {
    if (entry.kind == FileKind::regular) {
      names.push_back(prefix + entry.name);
    } else if (entry.kind == FileKind::directory && !entry.is_link) {
      list_package_files(directory, prefix + entry.name + "/", names);
    } else {
      throw std::runtime_error(
          fmt::format("{}/{}{} is not a file or folder", directory, prefix, entry.name));
    }
  }
}

std::vector<std::string> package_files(const std::string& directory) {
  std::vector<std::string> names;
  list_package_files(directory, "", names);
  std::ranges::sort(names);
  return names;
}

struct Fingerprint {
  std::string key;  // Changes whenever settled files may have.
  bool settled = true;
  bool fine_times = true;
};

Fingerprint fingerprint_files(const std::string& directory, const std::vector<std::string>& names) {
  Fingerprint fingerprint;
  std::string facts;
  for (const std::string& name : names) {
    const std::string path = resolve_path(directory, name);
    const auto status = os::file_status(path);
    if (!status) throw_io_error("examine", path);
    // Unlike the modification time, this one cannot be put back.
    if (std::time(nullptr) - status->changed.seconds <= settling_seconds)
      fingerprint.settled = false;
    if (status->changed.nanoseconds == 0) fingerprint.fine_times = false;
    facts += fmt::format("{} {} {} {}.{} {}.{} {}/\n", status->device, status->inode, status->size,
                         status->modified.seconds, status->modified.nanoseconds,
                         status->changed.seconds, status->changed.nanoseconds, name);
  }
  fingerprint.key = to_hex(digest(Digest::sha256, facts));
  return fingerprint;
}

std::string hash_files(const std::string& directory, const std::vector<std::string>& names) {
  std::string lines;
  for (const std::string& name : names) {
    lines += fmt::format("{}  {}\n",
                         to_hex(digest_file(Digest::sha256, resolve_path(directory, name))), name);
  }
  return "h1:" + to_base64(digest(Digest::sha256, lines));
}

std::string note_path(const std::string& cache_directory, const std::string& key) {
  return fmt::format("{}/{}/{}", cache_directory, hash_notes_name, key);
}

/// Empty unless the note is there and whole.
std::string recall_hash(const std::string& cache_directory, const std::string& key) {
  if (cache_directory.empty()) return {};
  try {
    std::string hash = read_file_if_present(note_path(cache_directory, key)).value_or("");
    const bool whole = (hash.starts_with("h1:") && hash.size() == 47) ||
                       (hash.starts_with("zh:") && hash.size() == 67);
    return whole ? hash : "";
  } catch (const std::system_error&) {
    return {};
  }
}

void remember_hash(const std::string& cache_directory, const std::string& key,
                   const std::string& hash) {
  if (cache_directory.empty() || key.empty()) return;
  try {
    const std::string note = note_path(cache_directory, key);
    create_directories(parent_path(note), 0700);
    replace_file(note, hash, 0600);
  } catch (const std::system_error&) {
    return;  // A cache that cannot be written costs only time.
  }
}

/// What `compute` gives for these files, which it is asked only once for as long as they stay.
std::string hash_once(const std::string& directory, const std::vector<std::string>& names,
                      const std::string& cache_directory,
                      const std::function<std::string()>& compute) {
  const Fingerprint before = fingerprint_files(directory, names);
  std::string hash = recall_hash(cache_directory, before.key);
  if (!hash.empty()) return hash;
  hash = compute();
  if (before.settled && fingerprint_files(directory, names).key == before.key) {
    remember_hash(cache_directory, before.key, hash);
  }
  return hash;
}

/// A checksum from a lock file or a mirror is any text, and so no name for a file.
std::string archive_note_key(const std::string& archive_hash) {
  return to_hex(digest(Digest::sha256, "unpacked " + archive_hash));
}

}  // namespace

std::string hash_package(const std::string& directory, const std::string& cache_directory) {
  const std::vector<std::string> names = package_files(directory);
  return hash_once(directory, names, cache_directory, [&] { return hash_files(directory, names); });
}

std::string hash_if_sound(const std::string& directory, const std::string& cache_directory) {
  if (file_kind(directory) != FileKind::directory) return {};
  try {
    return hash_package(directory, cache_directory);
  } catch (const std::runtime_error&) {
    return {};
  }
}

std::string hash_archive(const std::string& path, const std::string& cache_directory) {
  // The whole path is the name, so that no package of one file has the same fingerprint.
  return hash_once("/", {path}, cache_directory,
                   [&] { return "zh:" + to_hex(digest_file(Digest::sha256, path)); });
}

NewPackageHash hash_new_package(const std::string& directory) {
  const std::vector<std::string> names = package_files(directory);
  const Fingerprint fingerprint = fingerprint_files(directory, names);
  std::this_thread::sleep_for(settling_tick);
  return {hash_files(directory, names), fingerprint.fine_times ? fingerprint.key : ""};
}

void remember_package_hash(const NewPackageHash& package, const std::string& cache_directory) {
  remember_hash(cache_directory, package.fingerprint, package.hash);
}

std::string recall_unpacked_hash(const std::string& archive_hash,
                                 const std::string& cache_directory) {
  return recall_hash(cache_directory, archive_note_key(archive_hash));
}

void remember_unpacked_hash(const std::string& archive_hash, const std::string& hash,
                            const std::string& cache_directory) {
  remember_hash(cache_directory, archive_note_key(archive_hash), hash);
}

bool allows_hash(const std::set<std::string>& locked, const std::string& hash) {
  return locked.empty() || locked.contains(hash);
}

}  // namespace loam::install

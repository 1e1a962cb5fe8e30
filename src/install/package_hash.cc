#include "install/package_hash.h"

#include <fmt/core.h>
#include <sys/stat.h>

#include <algorithm>
#include <ctime>
#include <stdexcept>
#include <system_error>

#include "base/file.h"
#include "base/hash.h"

namespace loam::install {
namespace {

// A file's times are coarse, so one that has just changed may change again without a trace.
constexpr std::time_t settling_seconds = 2;
constexpr std::size_t package_hash_size = 47;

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

/// Changes whenever the files may have. Empty if one has not settled yet.
std::string package_fingerprint(const std::string& directory,
                                const std::vector<std::string>& names) {
  std::string facts;
  for (const std::string& name : names) {
    const std::string path = resolve_path(directory, name);
    struct stat status{};
    if (::stat(path.c_str(), &status) != 0) throw_io_error("examine", path);
    // Unlike the modification time, this one cannot be put back.
    if (std::time(nullptr) - status.st_ctim.tv_sec <= settling_seconds) return {};
    facts += fmt::format("{} {} {} {}.{} {}.{} {}/\n", status.st_dev, status.st_ino, status.st_size,
                         status.st_mtim.tv_sec, status.st_mtim.tv_nsec, status.st_ctim.tv_sec,
                         status.st_ctim.tv_nsec, name);
  }
  return to_hex(digest(Digest::sha256, facts));
}

std::string hash_files(const std::string& directory, const std::vector<std::string>& names) {
  std::string lines;
  for (const std::string& name : names) {
    lines += fmt::format("{}  {}\n",
                         to_hex(digest_file(Digest::sha256, resolve_path(directory, name))), name);
  }
  return "h1:" + to_base64(digest(Digest::sha256, lines));
}

/// Empty unless the note is there and whole.
std::string recall_hash(const std::string& note) {
  try {
    std::string hash = read_file_if_present(note).value_or("");
    return hash.size() == package_hash_size && hash.starts_with("h1:") ? hash : "";
  } catch (const std::system_error&) {
    return {};
  }
}

void remember_hash(const std::string& note, const std::string& hash) {
  try {
    create_directories(parent_path(note), 0700);
    replace_file(note, hash, 0600);
  } catch (const std::system_error&) {
    return;  // A cache that cannot be written costs only time.
  }
}

}  // namespace

std::string hash_package(const std::string& directory, const std::string& cache_directory) {
  std::vector<std::string> names;
  list_package_files(directory, "", names);
  std::ranges::sort(names);
  const std::string before = cache_directory.empty() ? "" : package_fingerprint(directory, names);
  if (before.empty()) return hash_files(directory, names);

  const std::string note = fmt::format("{}/package-hashes-1/{}", cache_directory, before);
  std::string hash = recall_hash(note);
  if (!hash.empty()) return hash;
  hash = hash_files(directory, names);
  if (package_fingerprint(directory, names) == before) remember_hash(note, hash);
  return hash;
}

std::string hash_archive(const std::string& path) {
  return "zh:" + to_hex(digest_file(Digest::sha256, path));
}

bool allows_hash(const std::set<std::string>& locked, const std::string& hash) {
  return locked.empty() || locked.contains(hash);
}

}  // namespace loam::install

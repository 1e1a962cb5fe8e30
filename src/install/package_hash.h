#pragma once

#include <set>
#include <string>

namespace loam::install {

/// The `h1:` checksum of an unpacked package. It is remembered under `cache_directory`, unless
/// that is empty, for as long as none of the package's files changes.
[[nodiscard]] std::string hash_package(const std::string& directory,
                                       const std::string& cache_directory);

/// The `zh:` checksum of a packed one.
[[nodiscard]] std::string hash_archive(const std::string& path);

/// Whether a lock allows a package with this checksum. One without checksums allows all.
[[nodiscard]] bool allows_hash(const std::set<std::string>& locked, const std::string& hash);

}  // namespace loam::install

#pragma once

#include <string>

namespace loam::install {

/// Unpacks the files and folders of a zip archive into an existing folder. Throws
/// `std::runtime_error` if it is damaged, or holds a link or a path that leaves the folder.
void unpack_zip(const std::string& archive_path, const std::string& directory);

}  // namespace loam::install

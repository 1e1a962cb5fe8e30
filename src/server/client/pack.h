#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "base/diagnostic.h"

namespace loam::server::client {

struct PackedFolder {
  std::string archive;  // A .tar.gz, the same for the same files.
  std::size_t file_count = 0;
  std::vector<std::string> skipped_states;
};

/// Packs a folder for an upload, without what `ignore_file` names or, if that is empty, its own
/// `.gcloudignore` or `.terraformignore`. No rule brings in `.git`, working folders such as
/// `.terraform`, or local states. A link that leaves the folder is an error.
[[nodiscard]] PackedFolder pack_folder(const std::string& folder, const std::string& ignore_file,
                                       Diagnostics& diagnostics);

}  // namespace loam::server::client

#include "project/scratch_folder.h"

#include <fmt/core.h>

#include <exception>

#include "base/file.h"

namespace loam::project {

ScratchFolder::ScratchFolder(const Environment& environment, std::string_view purpose) {
  const std::string chosen = environment.get("TMPDIR");
  path_ = make_temporary_directory(
      fmt::format("{}/loam-{}-", chosen.starts_with('/') ? chosen : "/tmp", purpose));
}

ScratchFolder::~ScratchFolder() {
  try {
    remove_tree(path_);
  } catch (const std::exception&) {
    return;  // The system clears its temporary folder in time.
  }
}

}  // namespace loam::project

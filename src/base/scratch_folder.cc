#include "base/scratch_folder.h"

#include <fmt/core.h>

#include <exception>

#include "base/file.h"
#include "base/os/files.h"

namespace loam {

ScratchFolder::ScratchFolder(const Environment& environment, std::string_view purpose) {
  const std::string chosen = environment.get("TMPDIR");
  path_ = os::real_path(make_temporary_directory(
      fmt::format("{}/loam-{}-", chosen.starts_with('/') ? chosen : "/tmp", purpose)));
}

ScratchFolder::~ScratchFolder() {
  try {
    remove_tree(path_);
  } catch (const std::exception&) {
    return;  // The system clears its temporary folder in time.
  }
}

}  // namespace loam

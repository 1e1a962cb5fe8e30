#include "upgrade/scratch_folder.h"

#include <system_error>

#include "base/file.h"
#include "base/os/files.h"

namespace loam::upgrade {

ScratchFolder::ScratchFolder(const Environment& environment) {
  const std::string parent = environment.get("TMPDIR");
  path_ = os::real_path(
      make_temporary_directory((parent.starts_with('/') ? parent : "/tmp") + "/loam-upgrade-"));
}

ScratchFolder::~ScratchFolder() {
  try {
    remove_tree(path_);
  } catch (const std::system_error&) {
    return;  // What cannot be removed is in a temporary folder, and harms nothing.
  }
}

}  // namespace loam::upgrade

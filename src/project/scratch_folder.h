#pragma once

#include <string>
#include <string_view>

#include "base/environment.h"

namespace loam::project {

/// A new private folder under `TMPDIR`, which is removed with all that is in it.
class ScratchFolder {
 public:
  /// `purpose` goes into its name.
  ScratchFolder(const Environment& environment, std::string_view purpose);
  ScratchFolder(const ScratchFolder&) = delete;
  ScratchFolder& operator=(const ScratchFolder&) = delete;
  ~ScratchFolder();

  [[nodiscard]] const std::string& path() const { return path_; }

 private:
  std::string path_;
};

}  // namespace loam::project

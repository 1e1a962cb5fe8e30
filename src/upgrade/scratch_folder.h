#pragma once

#include <string>

#include "base/environment.h"

namespace loam::upgrade {

/// A new private folder under `TMPDIR`, which is removed with all that is in it. Links in it are
/// removed, not followed.
class ScratchFolder {
 public:
  explicit ScratchFolder(const Environment& environment);
  ScratchFolder(const ScratchFolder&) = delete;
  ScratchFolder& operator=(const ScratchFolder&) = delete;
  ~ScratchFolder();

  /// With no symbolic link in it.
  [[nodiscard]] const std::string& path() const { return path_; }

 private:
  std::string path_;
};

}  // namespace loam::upgrade

#pragma once

#include <string>
#include <string_view>

#include "base/environment.h"

namespace loam {

/// A new private folder under `TMPDIR`, which is removed with all that is in it. Links in it are
/// removed, not followed.
class ScratchFolder {
 public:
  /// `purpose` goes into its name.
  ScratchFolder(const Environment& environment, std::string_view purpose);
  ScratchFolder(const ScratchFolder&) = delete;
  ScratchFolder& operator=(const ScratchFolder&) = delete;
  ~ScratchFolder();

  /// With no symbolic link in it.
  [[nodiscard]] const std::string& path() const { return path_; }

 private:
  std::string path_;
};

}  // namespace loam

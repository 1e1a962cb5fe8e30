#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "upgrade/landing/landing.h"

namespace loam::upgrade {

/// All that it takes to undo a landing from any point.
struct LandingJournal {
  struct File {
    std::string path;
    std::optional<std::string> before;
    std::string after_digest;  // Empty for a file that is removed.
    unsigned mode = 0;
  };

  std::vector<std::string> folders;      // That were locked for it.
  std::vector<std::string> new_folders;  // Outermost first.
  std::vector<File> files;

  [[nodiscard]] static LandingJournal of(const std::vector<std::string>& folders,
                                         const FileChanges& changes);
  /// Nothing if it is damaged, or of another version.
  [[nodiscard]] static std::optional<LandingJournal> parse(std::string_view text);
  [[nodiscard]] std::string text() const;

  /// Gives the files that it left alone, because someone has changed them since. Throws.
  [[nodiscard]] std::vector<std::string> roll_back() const;
};

/// Where a file's new text waits.
[[nodiscard]] std::string staged_path(const std::string& path);

}  // namespace loam::upgrade

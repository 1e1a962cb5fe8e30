#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/diagnostic.h"
#include "base/environment.h"
#include "base/file.h"

namespace loam::upgrade {

struct FileChange {
  std::string path;                   // Absolute, and with no symbolic link in it.
  std::optional<std::string> before;  // Nothing if there is no such file,
  std::optional<std::string> after;   // or is to be none.
};
using FileChanges = std::vector<FileChange>;

/// The error for an interrupt that came before the landing.
void report_interrupted(Diagnostics& diagnostics);

/// Changes a set of files all together or not at all. What they held is first kept in a journal in
/// Loam's cache, so that the next landing in the same place can take back one that was killed.
class Landing {
 public:
  /// Keeps other landings out of the folders for as long as it lives, and takes back an unfinished
  /// one, with a warning. Nothing after an error.
  [[nodiscard]] static std::optional<Landing> begin(std::vector<std::string> folders,
                                                    const Environment& environment,
                                                    Diagnostics& diagnostics);

  /// After an error every file is as it was. A file that no longer holds `before` is one.
  [[nodiscard]] bool land(const FileChanges& changes, Diagnostics& diagnostics) const;
  /// Undoes changes that have landed, whatever a hook has made of the files since.
  [[nodiscard]] bool take_back(FileChanges changes, Diagnostics& diagnostics) const;

  /// The phases of `land`, which throw. `prepare` writes the journal, whose path it gives, and each
  /// new text beside its file.
  [[nodiscard]] std::string prepare(const FileChanges& changes) const;
  static void put_in_place(const FileChange& change);

 private:
  void recover(Diagnostics& diagnostics) const;

  std::vector<std::string> folders_;
  std::string journals_;
  std::vector<Descriptor> locks_;
};

}  // namespace loam::upgrade

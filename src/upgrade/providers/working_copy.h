#pragma once

#include <map>
#include <set>
#include <string>

#include "base/scratch_folder.h"
#include "upgrade/landing/landing.h"

namespace loam::upgrade {

/// A stand-in for the whole file system, so that `../x` means in it what it does outside. What has
/// been taken is a copy, and all else is a link to the original. Arguments are paths of originals.
class WorkingCopy {
 public:
  explicit WorkingCopy(const Environment& environment) : scratch_(environment, "upgrade") {}

  [[nodiscard]] const std::string& root() const { return scratch_.path(); }
  [[nodiscard]] std::string path(const std::string& original) const { return root() + original; }

  /// Copies a file or folder, which need not exist, so that writing to it leaves the original
  /// alone. Gives the original's path with its links followed.
  std::string take(const std::string& original);
  /// The same for what `init` has installed, with links in place of the providers' packages.
  void take_data_directory(const std::string& original);

  /// Takes a file or folder, and has `changes` report what happens to its copy from now on.
  std::string track(const std::string& original);
  void write(const std::string& original, std::string_view bytes);
  [[nodiscard]] FileChanges changes() const;

 private:
  using Contents = std::map<std::string, std::string>;  // By the originals' paths.

  [[nodiscard]] std::string open_way_to(const std::string& original, int links_followed = 0);
  void open_folder(const std::string& original);
  void copy(const std::string& original);
  void open_packages(const std::string& original, int depth);
  void read_into(const std::string& original, Contents& contents) const;

  ScratchFolder scratch_;
  std::set<std::string> opened_;  // Folders that are real in the copy.
  std::set<std::string> copied_;
  std::set<std::string> tracked_;
  Contents before_;
};

}  // namespace loam::upgrade

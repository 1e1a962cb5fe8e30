#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "config/config.h"

namespace loam::config {

/// Where configuration text comes from. Paths are clean, and relative to the root module (which
/// is ".") unless they are absolute. Thread-safe.
class Files {
 public:
  virtual ~Files() = default;

  /// The names of the files in a folder, sorted. Nothing if it cannot be read.
  [[nodiscard]] virtual std::optional<std::vector<std::string>> list(
      const std::string& directory) const = 0;
  /// Null after adding an error.
  [[nodiscard]] virtual SourcePtr read(const std::string& path, Diagnostics& diagnostics) const = 0;
};

class DiskFiles : public Files {
 public:
  /// `root` is the absolute path of the root module.
  explicit DiskFiles(std::string root) : root_(std::move(root)) {}

  [[nodiscard]] std::optional<std::vector<std::string>> list(
      const std::string& directory) const override;
  [[nodiscard]] SourcePtr read(const std::string& path, Diagnostics& diagnostics) const override;

 private:
  std::string root_;
};

using TextsByPath = std::map<std::string, std::string>;

/// The files that a saved plan holds. A folder that it lacks is empty.
class SnapshotFiles : public Files {
 public:
  explicit SnapshotFiles(TextsByPath texts) : texts_(std::move(texts)) {}

  [[nodiscard]] std::optional<std::vector<std::string>> list(
      const std::string& directory) const override;
  [[nodiscard]] SourcePtr read(const std::string& path, Diagnostics& diagnostics) const override;

 private:
  TextsByPath texts_;
};

/// The text of every file in a tree, for `SnapshotFiles`.
[[nodiscard]] TextsByPath snapshot_files(const Config& root);

/// The names that make up a module, in the order they are read: ordinary files, then override
/// files. Hidden files and a `.tf` file that has a `.tofu` twin are left out.
[[nodiscard]] std::vector<std::string> module_file_names(const std::vector<std::string>& names);
[[nodiscard]] bool is_override_file(std::string_view name);

}  // namespace loam::config

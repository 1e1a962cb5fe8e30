#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "upgrade/go/mod_file.h"
#include "upgrade/go/proxy.h"
#include "upgrade/go/source.h"

namespace loam::upgrade::go {

struct Package {
  std::set<std::string> imports;
  std::set<std::string> test_imports;
  MethodSets types;  // Only in the folders that the library was told to study.
};

/// What the source of a module holds.
struct Contents {
  std::map<std::string, Package, std::less<>> packages;  // By folder; "" is the module's own.
  std::string checksum;                                  // As go.sum has it. A folder has none.
};

/// The Go files of the module in a folder, relative to it: not those of the modules below it.
[[nodiscard]] std::vector<std::string> go_files(const std::string& folder);
/// Whether the go command's `./...` passes over a folder or file of this name.
[[nodiscard]] bool is_hidden_from_go(std::string_view name);

/// Reads each part of each module once. Throws `ModuleError` for what it cannot have.
class Library {
 public:
  Library(const Proxy& proxy, std::set<std::string> studied_folders)
      : proxy_(proxy), studied_(std::move(studied_folders)) {}

  [[nodiscard]] bool has_list(const std::string& path);
  /// Oldest first, without prereleases and retracted versions.
  [[nodiscard]] const std::vector<std::string>& releases(const std::string& path);
  /// Fetches several go.mod files at once, for the calls that follow.
  void prefetch(const std::vector<ModuleId>& ids);
  [[nodiscard]] bool has(const ModuleId& id);
  [[nodiscard]] const ModFile& mod_file(const ModuleId& id);
  [[nodiscard]] std::string mod_file_checksum(const ModuleId& id);
  /// Null if the proxy has no archive of it.
  [[nodiscard]] const Contents* contents(const ModuleId& id);

 private:
  [[nodiscard]] Expected<std::vector<std::string>> fetch_releases(const std::string& path);
  [[nodiscard]] Expected<ModFile> fetch_mod_file(const ModuleId& id) const;
  [[nodiscard]] std::optional<Contents> fetch_contents(const ModuleId& id) const;
  void add_file(Contents& contents, std::string_view name, std::string_view text) const;

  const Proxy& proxy_;
  std::set<std::string> studied_;
  std::map<std::string, Expected<std::vector<std::string>>> releases_;
  std::map<ModuleId, Expected<ModFile>> mod_files_;
  std::map<ModuleId, std::optional<Contents>> contents_;
};

}  // namespace loam::upgrade::go

#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace loam::server::client {

/// Patterns as in a `.gitignore` at the top of a folder. The last that matches decides.
class IgnoreRules {
 public:
  /// Adds the lines of a file. `#!include:NAME`, as in `.gcloudignore`, adds those of another in
  /// the same folder, which may include no more.
  void add_file(const std::string& path);
  void add_line(std::string_view line);

  /// `path` is relative to the folder. What is in an ignored folder is never asked about.
  [[nodiscard]] bool ignores(std::string_view path, bool is_folder) const;

 private:
  struct Rule {
    std::vector<std::string> segments;
    bool negated = false;
    bool only_folders = false;
  };

  std::vector<Rule> rules_;
};

}  // namespace loam::server::client

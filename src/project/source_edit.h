#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/diagnostic.h"
#include "base/environment.h"
#include "hcl/rewrite/document.h"

// For the commands that change the user's own files.
namespace loam::project {

/// A file on its way to being rewritten.
struct SourceEdit {
  std::string path;  // Absolute.
  std::string name;  // For messages.
  std::string before;
  std::string after;
  std::string mark;     // The byte order mark that goes before both, if any.
  bool shared = false;  // With other modules, through a link.

  [[nodiscard]] bool changed() const { return before != after; }
  [[nodiscard]] bool is_json() const { return name.ends_with(".json"); }
  [[nodiscard]] bool is_override() const;
  /// Applies the edits that `change` makes. False if the text has no outline to work on.
  bool edit(const std::function<void(hcl::Document&)>& change);
  /// Whether the new text is in today's syntax. Adds the errors if it is not.
  [[nodiscard]] bool parses(Diagnostics& diagnostics) const;
  /// Whole or not at all. Keeps the mode, and writes through a link. Throws.
  void write() const;
};

/// Names are as seen from `directory`. Nothing after an error.
[[nodiscard]] std::optional<std::vector<SourceEdit>> open_sources(
    const std::string& folder, const std::vector<std::string>& names, const std::string& directory,
    Diagnostics& diagnostics);
/// The names of the files in a folder, sorted.
[[nodiscard]] std::vector<std::string> files_in(const std::string& folder);

/// Runs the `diff` program, which `environment` finds. The texts must differ.
[[nodiscard]] std::string unified_diff(const std::string& name, std::string_view before,
                                       std::string_view after, const Environment& environment);

}  // namespace loam::project

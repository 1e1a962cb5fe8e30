#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "upgrade/go/mod_syntax.h"
#include "upgrade/go/version.h"

namespace loam::upgrade::go {

struct Requirement {
  ModuleId module;
  Range range;
};

struct Replacement {
  ModuleId from;  // With no version, for all of them.
  ModuleId to;    // A folder is as written.
  Range range;
};

/// A go.mod or go.work file. An edit leaves every other byte as it is, and ends the life of what
/// the file gave out before.
class ModFile {
 public:
  /// As in Go, a dependency's file may hold directives that are not known yet.
  enum class Origin : std::uint8_t { own, dependency };

  /// Nothing after an error.
  [[nodiscard]] static std::optional<ModFile> parse(std::string name, std::string text,
                                                    Origin origin, Diagnostics& diagnostics);

  std::string module;
  std::string go;  // Empty if there is no such line.
  std::vector<Requirement> requirements;
  std::vector<Replacement> replacements;
  std::set<ModuleId> exclusions;
  std::vector<std::pair<std::string, std::string>> retractions;  // From and to.
  std::vector<std::string> tools;
  std::vector<std::string> uses;

  [[nodiscard]] const std::string& name() const { return source_->name(); }
  [[nodiscard]] std::string_view text() const { return source_->text(); }
  /// The highest, or null.
  [[nodiscard]] const Requirement* requirement(std::string_view path) const;
  /// One for that very version goes before one for all. Null if there is none.
  [[nodiscard]] const Replacement* replacement(const ModuleId& id) const;
  [[nodiscard]] bool retracts(std::string_view version) const;
  /// Whether it lists all that its packages need, as files do from Go 1.17 on.
  [[nodiscard]] bool is_pruned() const { return !is_older_go(go, "1.17"); }

  /// `indirect` matters only for a new line.
  void require(const ModuleId& id, bool indirect = false);
  void drop_requirement(std::string_view path);
  /// For all versions, in place of any other replacement of the module.
  void replace(const std::string& path, const ModuleId& to);
  void drop_replacements(std::string_view path);
  /// Also drops a `toolchain` line that no longer asks for more.
  void raise_go(const std::string& release);

 private:
  [[nodiscard]] bool take(const Directive& directive, Origin origin);
  [[nodiscard]] bool take_replacement(const Directive& directive);
  [[nodiscard]] std::vector<const Directive*> find(std::string_view verb,
                                                   std::string_view first_word = {}) const;
  /// Removes all but the first `kept` of the directives for a module.
  void remove(std::string_view verb, std::string_view path, std::size_t kept);
  void add(std::string_view verb, const std::string& words, const std::string& comment);
  void splice(std::uint32_t begin, std::uint32_t end, std::string_view text);

  SourcePtr source_;
  std::vector<Directive> directives_;
};

/// The user's own files, by absolute path.
using ModFiles = std::map<std::string, ModFile>;

}  // namespace loam::upgrade::go

#pragma once

#include <cstddef>
#include <map>
#include <set>
#include <string>
#include <string_view>
#include <vector>

// Reads as much of Go source as it takes to tell what is imported and what has which methods.
namespace loam::upgrade::go {

struct ImportSpec {
  std::string path;
  std::size_t offset = 0;  // Of the path, after its quote.
};

[[nodiscard]] std::vector<ImportSpec> read_imports(std::string_view text);
/// Whether a build constraint keeps the file out of every build.
[[nodiscard]] bool is_ignored(std::string_view text);

/// The method sets of the types of one package, by name alone.
class MethodSets {
 public:
  void read(std::string_view text);

  [[nodiscard]] bool declares(const std::string& type) const { return types_.contains(type); }
  /// With those of the types of this package that it embeds.
  [[nodiscard]] std::set<std::string> methods(const std::string& type) const;

 private:
  class Reader;
  struct Type {
    std::set<std::string> methods;
    std::vector<std::string> embedded;
  };

  std::map<std::string, Type> types_;
};

}  // namespace loam::upgrade::go

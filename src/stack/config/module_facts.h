#pragma once

#include <set>
#include <string>

namespace loam::stack {

/// What can be told of a module from the text of its files.
struct ModuleFacts {
  std::set<std::string> outputs;
  std::set<std::string> local_sources;  // Of its calls, as written.
  std::set<std::string> secret_variables;
  bool has_backend = false;
  bool is_complete = true;  // False if a file cannot be parsed.

  static ModuleFacts of(const std::string& path, std::string text);
  void add(const ModuleFacts& more);
};

}  // namespace loam::stack

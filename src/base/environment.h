#pragma once

#include <functional>
#include <map>
#include <string>
#include <string_view>

namespace loam {

/// Environment variables, passed by value so that one process can run many projects.
struct Environment {
  std::map<std::string, std::string, std::less<>> variables;

  /// Empty if unset.
  [[nodiscard]] std::string get(std::string_view name) const {
    const auto found = variables.find(name);
    return found == variables.end() ? std::string() : found->second;
  }
  [[nodiscard]] bool has(std::string_view name) const { return variables.contains(name); }
};

}  // namespace loam

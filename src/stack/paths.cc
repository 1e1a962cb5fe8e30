#include "stack/paths.h"

#include <algorithm>
#include <cctype>
#include <vector>

#include "base/file.h"
#include "base/os/files.h"
#include "base/strings.h"
#include "functions/pattern.h"

namespace loam::stack {
namespace {

std::string glob_as_expression(std::string_view pattern) {
  std::string expression = "^(?s:";
  int braces = 0;
  while (!pattern.empty()) {
    const char c = pattern.front();
    std::size_t used = 1;
    if (pattern.starts_with("**")) {
      used = pattern.starts_with("**/") ? 3 : 2;
      expression += used == 3 ? "(?:.*/)?" : ".*";
    } else if (c == '*' || c == '?') {
      expression += c == '*' ? "[^/]*" : "[^/]";
    } else if (c == '[' && pattern.find(']') != std::string_view::npos) {
      used = pattern.find(']') + 1;
      expression += replace_all(pattern.substr(0, used), "[!", "[^");
    } else if (c == '{') {
      ++braces;
      expression += "(?:";
    } else if (braces > 0 && (c == ',' || c == '}')) {
      braces -= c == '}' ? 1 : 0;
      expression += c == ',' ? '|' : ')';
    } else {
      if (std::ispunct(static_cast<unsigned char>(c)) != 0) expression += '\\';
      expression += c;
    }
    pattern.remove_prefix(used);
  }
  return expression + ")$";
}

}  // namespace

std::string unit_file_in(const std::string& directory) {
  for (const char* name : {"terragrunt.hcl", "terragrunt.hcl.json"}) {
    std::string path = resolve_path(directory, name);
    if (file_kind(path) == FileKind::regular) return path;
  }
  return {};
}

std::string repository_root(const std::string& directory) {
  for (std::string folder = directory;; folder = parent_path(folder)) {
    if (file_kind(resolve_path(folder, ".git")) != FileKind::missing) return folder;
    if (folder == "/") return {};
  }
}

bool matches_glob(std::string_view pattern, std::string_view text) {
  if (pattern == text) return true;
  if (pattern.find_first_of("*?[{") == std::string_view::npos) return false;
  static functions::PatternCache compiled;
  const auto expression = compiled.get(glob_as_expression(pattern));
  return *expression && (*expression)->matches(text);
}

bool is_module_file(std::string_view name) {
  if (name.ends_with(".json")) name.remove_suffix(std::string_view(".json").size());
  return name.ends_with(".tf") || name.ends_with(".tofu");
}

}  // namespace loam::stack

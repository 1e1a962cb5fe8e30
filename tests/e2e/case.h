#pragma once

#include <cstddef>
#include <string>
#include <utility>
#include <vector>

namespace loam::e2e {

struct Line {
  std::size_t number = 0;
  std::string verb;  // The first word.
  std::string text;  // The rest.
};

/// One file of cases/. README.md describes the format.
struct Case {
  std::string path;
  std::vector<Line> script;
  std::vector<std::pair<std::string, std::string>> files;  // Names and contents.
  std::vector<std::string> tools;                          // Programs without which it is skipped.
  std::vector<std::string> protocols;                      // Empty if it uses no provider.
};

[[nodiscard]] Case read_case(const std::string& path);

}  // namespace loam::e2e

// Runs the configurations in cases/. A case is `== NAME`, then a line for each diagnostic that
// loading must give, `code CODE SEVERITY FILE:LINE SUMMARY`, then files, each after `-- PATH --`.

#include <fmt/core.h>
#include <gtest/gtest.h>

#include "base/strings.h"
#include "config/loading.h"

namespace loam::config {
namespace {

struct Case {
  std::string name;
  std::multiset<std::string> expected;
  TextsByPath files;
};

std::vector<Case> read_cases(const std::string& path) {
  const std::string text = read_file(path);
  std::vector<Case> cases;
  std::string* file = nullptr;
  for (const std::string_view line : split(text, '\n')) {
    if (line.starts_with("== ")) {
      cases.push_back({std::string(line.substr(3))});
    } else if (line.starts_with("code ")) {
      cases.back().expected.emplace(line);
    } else if (line.starts_with("-- ")) {
      file = &cases.back().files[std::string(line.substr(3, line.size() - 6))];
    } else if (file != nullptr) {
      file->append(line).push_back('\n');
    }
  }
  return cases;
}

std::multiset<std::string> describe(const Diagnostics& diagnostics) {
  std::multiset<std::string> lines;
  for (const Diagnostic& each : diagnostics) {
    lines.insert(fmt::format("code {} {} {} {}", each.code, each.is_error() ? "error" : "warning",
                             each.range.place(), each.summary));
  }
  return lines;
}

TEST(Cases, GiveExactlyTheirDiagnostics) {
  const auto entries = list_directory(CASES);
  ASSERT_FALSE(entries.empty());
  for (const DirectoryEntry& entry : entries) {
    for (const Case& each : read_cases(resolve_path(CASES, entry.name))) {
      Diagnostics diagnostics;
      load_texts(each.files, diagnostics);
      EXPECT_EQ(describe(diagnostics), each.expected) << entry.name << ": " << each.name;
    }
  }
}

}  // namespace
}  // namespace loam::config

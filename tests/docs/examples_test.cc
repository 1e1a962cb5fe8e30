#include <gtest/gtest.h>

#include <algorithm>
#include <span>
#include <string>
#include <vector>

#include "base/file.h"
#include "base/process.h"
#include "base/strings.h"
#include "docs/page.h"
#include "support/support.h"

// Runs the manual's examples. docs/contributing.md says how to write one.
namespace loam::test {
namespace {

using Lines = std::vector<std::string>;

/// Without empty lines and trailing spaces, which a page need not repeat.
Lines significant_lines(std::string_view text) {
  Lines lines;
  for (const std::string_view line : split(text, '\n')) {
    if (!trim(line).empty()) lines.emplace_back(line.substr(0, line.find_last_not_of(' ') + 1));
  }
  return lines;
}

/// A page may leave out the end of the output without saying so.
bool starts_as_shown(std::span<const std::string> output, std::span<const std::string> shown) {
  if (shown.empty()) return true;
  if (trim(shown[0]) != "...") {
    return !output.empty() && output[0] == shown[0] &&
           starts_as_shown(output.subspan(1), shown.subspan(1));
  }
  for (std::size_t skipped = 0; skipped <= output.size(); ++skipped) {
    if (starts_as_shown(output.subspan(skipped), shown.subspan(1))) return true;
  }
  return false;
}

/// A reader's shell. Only a mirror on disk has providers, and nothing can reach a network.
class Reader {
 public:
  Reader() {
    create_directories(home_.path("work"));
    create_directories(home_.path("mirror"));
    home_.write(".tofurc", "provider_installation {\n  filesystem_mirror { path = " +
                               quote_hcl(home_.path("mirror")) + " }\n}\n");
  }

  void save(const CodeBlock& block) const { home_.write("work/" + block.file, block.text); }

  [[nodiscard]] ProcessResult run(const std::string& command, std::string_view input = {}) const {
    return run_process({.command = {"timeout", "-s", "KILL", "60", "bash", "-c", command},
                        .directory = home_.path("work"),
                        .environment = {{{"PATH", DOCS_PROGRAMS ":/usr/bin:/bin"},
                                         {"HOME", home_.path()},
                                         {"NO_COLOR", "1"},
                                         {"HTTPS_PROXY", "http://127.0.0.1:9"},
                                         {"HTTP_PROXY", "http://127.0.0.1:9"},
                                         {"SOURCE", DOCS_SOURCE},
                                         {"PROGRAMS", DOCS_PROGRAMS}}},
                        .merge_errors = true},
                       input);
  }

  /// A command that is shown without output must succeed.
  void play(const CodeBlock& session) const {
    const Lines lines = significant_lines(session.text);
    const auto is_command = [](const std::string& line) { return line.starts_with("$ "); };
    for (auto line = lines.begin(); line != lines.end();) {
      ASSERT_TRUE(is_command(*line)) << *line;
      const auto next = std::find_if(line + 1, lines.end(), is_command);
      const ProcessResult result = run(line->substr(2));
      ASSERT_TRUE(next == line + 1
                      ? result.status.succeeded()
                      : starts_as_shown(significant_lines(result.output), {line + 1, next}))
          << *line << "\n"
          << result.output;
      line = next;
    }
  }

 private:
  TemporaryDirectory home_;
};

TEST(Examples, AreComparedLineByLine) {
  const Lines output{"a", "b", "c"};
  EXPECT_TRUE(starts_as_shown(output, Lines{"a", "...", "c"}));
  EXPECT_FALSE(starts_as_shown(output, Lines{"a", "c"}));
  EXPECT_FALSE(starts_as_shown(output, Lines{"...", "c", "b"}));
}

TEST(Examples, PrintWhatTheManualShows) {
  for (const Page& page : manual()) {
    if (std::ranges::count(page.blocks, "console", &CodeBlock::language) == 0) continue;
    SCOPED_TRACE(page.path);
    const Reader reader;
    const std::string given =
        DOCS_SOURCE "/tests/docs/given/" + replace_all(file_name(page.path), ".md", ".sh");
    if (const auto script = read_file_if_present(given)) {
      const ProcessResult result = reader.run(*script);
      ASSERT_TRUE(result.status.succeeded()) << result.output;
    }
    for (const CodeBlock& block : page.blocks) {
      if (!block.file.empty()) reader.save(block);
      if (block.language == "console") reader.play(block);
    }
  }
}

TEST(Examples, InHclAndJsonAreWellFormed) {
  const Reader reader;
  for (const Page& page : manual()) {
    for (const CodeBlock& block : page.blocks) {
      if (block.language != "hcl" && block.language != "json") continue;
      const ProcessResult result =
          reader.run(block.language == "hcl" ? "loam fmt -" : "jq .", block.text);
      EXPECT_TRUE(result.status.succeeded()) << page.path << "\n" << result.output;
    }
  }
}

}  // namespace
}  // namespace loam::test

#include <fmt/core.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <cctype>
#include <set>
#include <string>
#include <vector>

#include "base/file.h"
#include "base/strings.h"
#include "cli/command.h"
#include "cli/help.h"
#include "docs/page.h"

// What the manual points to must exist: pages, headings, commands and flags.
namespace loam::test {
namespace {

/// Each text between `opening` and the next `closing`.
std::vector<std::string> enclosed(const std::string& text, std::string_view opening, char closing) {
  std::vector<std::string> found;
  for (std::size_t at = text.find(opening); at != std::string::npos; at = text.find(opening, at)) {
    at += opening.size();
    found.push_back(text.substr(at, text.find(closing, at) - at));
  }
  return found;
}

std::set<std::string> anchors_of(const Page& page) {
  std::set<std::string> anchors;
  for (const std::string_view line : split(page.prose, '\n')) {
    if (!line.starts_with('#')) continue;
    std::string anchor = replace_all(ascii_lower(line.substr(line.find(' ') + 1)), " ", "-");
    std::erase_if(anchor,
                  [](unsigned char c) { return std::isalnum(c) == 0 && c != '-' && c != '_'; });
    anchors.insert(anchor);
  }
  return anchors;
}

std::vector<std::string> links_of(const Page& page) {
  std::string text;  // Without code, which may look like a link.
  bool is_code = true;
  for (const std::string_view part : split(page.prose, '`')) {
    is_code = !is_code;
    if (!is_code) text += part;
  }
  return enclosed(text, "](", ')');
}

TEST(Manual, LinksLeadSomewhere) {
  for (const Page& page : manual()) {
    for (const std::string& link : links_of(page)) {
      if (link.starts_with("https://") || page.path == "docs/diagnostics.md") continue;
      const auto parts = split(link, '#');
      const std::string path =
          parts[0].empty() ? page.path : resolve_path(parent_path(page.path), parts[0]);
      const bool exists = file_kind(resolve_path(DOCS_SOURCE, path)) != FileKind::missing;
      EXPECT_TRUE(exists && (parts.size() == 1 ||
                             anchors_of(read_page(path)).contains(std::string(parts[1]))))
          << page.path << " links to " << link;
    }
  }
}

TEST(Manual, TheIndexHasEveryPage) {
  const std::vector<std::string> links = links_of(read_page("docs/README.md"));
  for (const Page& page : manual()) {
    const std::string name = file_name(page.path);
    EXPECT_TRUE(name == "README.md" || std::ranges::count(links, name) != 0)
        << "Give " << name << " a row in docs/README.md.";
  }
}

/// The first word after "loam" that is no command or flag. Placeholders and the shell's own syntax
/// end the search.
std::string unknown_word(std::string_view arguments) {
  std::string name;
  cli::Flags flags = cli::combine({cli::global_flags(), cli::view_flags()});
  for (const std::string& word : cli::split_words(arguments).value_or(std::vector<std::string>())) {
    if (word.empty() || word == "--" || word.find_first_of("|&;#>") == 0) break;
    if (word.starts_with('-') && word.size() > 1) {
      const std::string_view flag = split(word, '=')[0].substr(word.starts_with("--") ? 2 : 1);
      if (std::ranges::count(flags, flag, &cli::Flag::name) == 0) return word;
      continue;
    }
    const std::string longer = name.empty() ? word : fmt::format("{} {}", name, word);
    if (const cli::CommandEntry* entry = cli::find_command(longer)) {
      const cli::Command command = entry->declare();
      if (command.wraps_command) break;
      flags = cli::combine({flags, command.flags});
    } else if (!cli::is_command_group(longer)) {
      if (cli::find_command(name) != nullptr) continue;  // An operand.
      return std::islower(static_cast<unsigned char>(word[0])) != 0 && word != "help" ? word : "";
    }
    name = longer;
  }
  return "";
}

TEST(Manual, NamesOnlyRealCommandsAndFlags) {
  EXPECT_EQ(unknown_word("state mv -dry-run a b | sort -r"), "");
  EXPECT_EQ(unknown_word("state move a b"), "move");
  EXPECT_EQ(unknown_word("-chdir=a plan -auto-approve"), "-auto-approve");
  for (const Page& page : manual()) {
    if (page.path == "docs/formats.md" || page.path == "docs/diagnostics.md")
      continue;  // Not commands.
    std::vector<std::string> commands = enclosed(page.prose, "`loam ", '`');
    for (const CodeBlock& block : page.blocks) {
      if (block.language != "sh" && block.language != "console") continue;
      for (const char* opening : {"\nloam ", "$ loam ", "&& loam ", "| loam "}) {
        for (std::string& command : enclosed("\n" + block.text, opening, '\n'))
          commands.push_back(std::move(command));
      }
    }
    for (const std::string& command : commands) {
      EXPECT_EQ(unknown_word(command), "") << page.path << ": loam " << command;
    }
  }
}

}  // namespace
}  // namespace loam::test

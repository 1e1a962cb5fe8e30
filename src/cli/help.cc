#include "cli/help.h"

#include <fmt/core.h>

#include <map>

#include "base/strings.h"
#include "render/text.h"

namespace loam::cli {
namespace {

constexpr std::size_t help_width = 80;

std::string indented(std::string_view text, std::size_t indent) {
  const std::string wrapped = render::wrap(text, help_width - indent);
  const std::string margin(indent, ' ');
  std::string result;
  for (const std::string_view line : split(wrapped, '\n')) {
    result += line.empty() ? "\n" : fmt::format("{}{}\n", margin, line);
  }
  return result;
}

/// A term, and beside it (or below, if it is long) its wrapped meaning.
std::string help_row(std::string_view term, std::string_view meaning) {
  constexpr std::size_t column = 28;
  std::string row = indented(meaning, column);
  if (term.size() + 4 > column) return fmt::format("  {}\n{}", term, row);
  return row.replace(2, term.size(), term);
}

std::string flag_rows(const Flags& flags) {
  std::string rows;
  for (const Flag& flag : flags) {
    if (!flag.help.empty()) rows += help_row(flag_usage(flag), flag.help);
  }
  return rows;
}

/// Commands without a summary are other names, kept for old scripts.
std::string command_rows(std::string_view prefix) {
  std::map<std::string_view, std::string_view> summaries;
  for (const CommandEntry& entry : command_table()) {
    if (entry.name.starts_with(prefix)) summaries[entry.name] = entry.declare().summary;
  }
  std::string rows;
  for (const auto& [name, summary] : summaries) {
    if (!summary.empty()) rows += help_row(name, summary);
  }
  return rows;
}

}  // namespace

Flags global_flags() {
  return {text_flag("chdir", "DIR", "Run as if started in DIR."),
          switch_flag("help", "List the commands; after a command, its options and an example."),
          switch_flag("version", "The same as the version command.")};
}

std::string flag_usage(const Flag& flag) {
  return fmt::format("-{}{}{}", flag.name, flag.placeholder.empty() ? "" : "=", flag.placeholder);
}

std::string overview_help(std::string_view group) {
  const std::string prefix = group.empty() ? "" : fmt::format("{} ", group);
  return fmt::format(
      "Usage: loam [-chdir=DIR] {}COMMAND [options] [arguments]\n\nCommands:\n{}\n"
      "Global options, given before the command:\n{}",
      prefix, command_rows(prefix), flag_rows(global_flags()));
}

std::string command_help(std::string_view name, const Command& command) {
  const std::string usage =
      fmt::format("Usage: loam [-chdir=DIR] {} [options] {}", name, command.operands);
  std::string text = fmt::format("{}\n\n{}", trim(usage), indented(command.description, 2));
  const auto section = [&](std::string_view title, const std::string& rows) {
    if (!rows.empty()) text += fmt::format("\n{}:\n{}", title, rows);
  };
  section("Example", fmt::format("  {}\n", command.example));
  section("Commands", command_rows(fmt::format("{} ", name)));
  section("Options", flag_rows(command.flags));
  section("Options of every command", flag_rows(view_flags()));
  return text;
}

}  // namespace loam::cli

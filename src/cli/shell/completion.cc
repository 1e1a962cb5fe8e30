#include "cli/shell/completion.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "base/strings.h"
#include "cli/command.h"
#include "cli/help.h"

namespace loam::cli {
namespace {

using Typed = std::span<const std::string>;

std::string suggestion(std::string_view word, std::string_view meaning) {
  return fmt::format("{}\t{}\n", word, meaning.substr(0, meaning.find(". ")));
}

/// Help's placeholders tell which values are paths.
std::string path_suggestions(std::string_view placeholder) {
  const auto names = [&](std::string_view kind) {
    return placeholder.find(kind) != std::string_view::npos;
  };
  if (names("FILE") || names("PLAN") || names("PATH") || names("TARGET...")) return ":files\n";
  return names("DIR") ? ":folders\n" : "";
}

std::string flag_suggestions(const Flags& flags, std::string_view last) {
  const std::string_view dashes = last.starts_with("--") ? "--" : "-";
  std::string lines;
  for (const Flag& flag : flags) {
    if (flag.help.empty()) continue;
    // A placeholder in small letters, such as "false", is the value itself.
    const bool is_literal =
        std::ranges::all_of(flag.placeholder, [](char c) { return c >= 'a' && c <= 'z'; });
    const std::string word =
        fmt::format("{}{}{}{}", dashes, flag.name, flag.placeholder.empty() ? "" : "=",
                    is_literal ? flag.placeholder : "");
    if (!is_literal && last.starts_with(word)) return path_suggestions(flag.placeholder);
    if (word.starts_with(last)) lines += suggestion(word, flag.help);
  }
  return lines;
}

/// The next word of each command whose name starts with `group`.
std::string command_suggestions(const std::string& group, std::string_view last) {
  std::map<std::string_view, std::string_view> meanings;
  for (const CommandEntry& entry : command_table()) {
    if (!entry.name.starts_with(group)) continue;
    const auto rest = split(entry.name.substr(group.size()), ' ');
    const std::string_view summary = entry.declare().summary;
    if (summary.empty() || !rest.front().starts_with(last)) continue;
    if (rest.size() == 1) meanings[rest.front()] = summary;
    meanings.emplace(rest.front(), "A group of commands");
  }
  std::string lines;
  for (const auto& [word, meaning] : meanings) lines += suggestion(word, meaning);
  return lines;
}

std::string argument_suggestions(const Command& command, Typed words) {
  Flags flags = combine({command.flags, view_flags()});
  flags.push_back(switch_flag("help", "Show the options and an example."));
  for (std::size_t at = 0; at + 1 < words.size(); ++at) {
    if (const Flag* flag = flag_awaiting_value(flags, words[at])) {
      if (++at + 1 == words.size()) return path_suggestions(flag->placeholder);
    } else if (command.wraps_command && !words[at].starts_with('-')) {
      return completions(words.subspan(at));
    }
  }
  if (words.back().starts_with('-')) return flag_suggestions(flags, words.back());
  if (command.wraps_command) return command_suggestions("", words.back());
  return path_suggestions(command.operands);
}

}  // namespace

std::string completions(Typed words) {
  if (words.empty()) return "";
  while (words.size() > 1 && words.front().starts_with('-')) words = words.subspan(1);
  if (words.front().starts_with('-')) return flag_suggestions(global_flags(), words.front());

  const CommandEntry* entry = nullptr;
  std::string group;
  while (words.size() > 1) {
    const std::string name = group + words.front();
    if (find_command(name) == nullptr && !is_command_group(name)) break;
    entry = find_command(name);
    group = name + " ";
    words = words.subspan(1);
  }
  std::string lines = words.size() == 1 ? command_suggestions(group, words.front()) : "";
  if (lines.empty() && entry != nullptr) lines = argument_suggestions(entry->declare(), words);
  return lines;
}

}  // namespace loam::cli

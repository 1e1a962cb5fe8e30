#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <string_view>

#include "cli/flags.h"
#include "cli/invocation.h"
#include "cli/shared_flags.h"

namespace loam::cli {

/// A command's declaration. To add one, define `Command NAME_command()` in commands/NAME.cc and
/// give it a line in commands.inc.
struct Command {
  static constexpr std::size_t any_number = static_cast<std::size_t>(-1);

  std::string_view summary;      // One line, for the list of commands.
  std::string_view description;  // Prose for `-help`, which wraps it.
  std::string_view example;      // A command line, with the program's name.
  std::string_view operands;     // As the usage line shows them: "[PLAN]".
  std::size_t min_operands = 0;
  std::size_t max_operands = 0;
  std::string_view extra_operand_summary = "Too many command line arguments";
  Flags flags;               // Every command also has `view_flags`.
  bool json_events = false;  // `-json` makes its output an event stream.
  /// Its operands are another command, whose own flags may stand among this one's.
  bool wraps_command = false;
  /// Gives the exit status, which becomes 1 if an error was reported. An exception is an error.
  int (*run)(Invocation&) = nullptr;
};

#define LOAM_COMMAND(name, function) Command function();
#include "cli/commands.inc"
#undef LOAM_COMMAND

struct CommandEntry {
  std::string_view name;  // "plan", or "state list" for one of a group.
  Command (*declare)();
};
[[nodiscard]] std::span<const CommandEntry> command_table();
/// Null if there is none.
[[nodiscard]] const CommandEntry* find_command(std::string_view name);
/// Whether longer names start with this one, as with "state".
[[nodiscard]] bool is_command_group(const std::string& name);

}  // namespace loam::cli

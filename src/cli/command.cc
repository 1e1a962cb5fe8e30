#include "cli/command.h"

#include <algorithm>

namespace loam::cli {

std::span<const CommandEntry> command_table() {
  static constexpr CommandEntry table[] = {
#define LOAM_COMMAND(name, function) {name, function},
#include "cli/commands.inc"
#undef LOAM_COMMAND
  };
  return table;
}

const CommandEntry* find_command(std::string_view name) {
  const auto found = std::ranges::find(command_table(), name, &CommandEntry::name);
  return found == command_table().end() ? nullptr : &*found;
}

bool is_command_group(const std::string& name) {
  const std::string prefix = name + " ";
  return std::ranges::any_of(
      command_table(), [&](const CommandEntry& entry) { return entry.name.starts_with(prefix); });
}

}  // namespace loam::cli

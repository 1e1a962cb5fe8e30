#include "cli/command.h"

namespace loam::cli {

std::span<const CommandEntry> command_table() {
  static constexpr CommandEntry table[] = {
#define LOAM_COMMAND(name, function) {name, function},
#include "cli/commands.inc"
#undef LOAM_COMMAND
  };
  return table;
}

}  // namespace loam::cli

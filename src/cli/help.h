#pragma once

#include <string>
#include <string_view>

#include "cli/command.h"

namespace loam::cli {

/// Those that come before the command.
[[nodiscard]] Flags global_flags();
/// "-out=FILE"
[[nodiscard]] std::string flag_usage(const Flag& flag);

/// The list of commands; with a `group` such as "state", of that group's.
[[nodiscard]] std::string overview_help(std::string_view group);
[[nodiscard]] std::string command_help(std::string_view name, const Command& command);

}  // namespace loam::cli

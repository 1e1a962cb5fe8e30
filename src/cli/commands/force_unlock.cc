#include <fmt/core.h>

#include <stdexcept>

#include "cli/command.h"

namespace loam::cli {
namespace {

int run_force_unlock(Invocation& invocation) {
  const backend::Selection* selection = invocation.project().backend(invocation.diagnostics);
  if (selection == nullptr) return 1;
  if (!invocation.arguments.on("force") &&
      !invocation.confirm(
          "Do you really want to force-unlock?",
          "If the run that holds the lock is still going, two runs could then write "
          "the state.\nOnly 'yes' will be accepted.")) {
    invocation.terminal.out("force-unlock cancelled.\n");
    return 1;
  }
  try {
    selection->backend->storage(selection->workspace)
        ->force_unlock(invocation.arguments.operands()[0]);
    invocation.terminal.out("The state has been successfully unlocked!\n");
  } catch (const std::runtime_error& error) {
    invocation.diagnostics.error("unlock-failed"_code, "Failed to unlock state")
        .because(fmt::format("Nothing was changed: {}.", error.what()));
  }
  return 0;
}

}  // namespace

Command force_unlock_command() {
  return {.summary = "Release a lock that a run left behind",
          .description =
              "Releases the lock LOCK_ID on the current workspace's state. A local state "
              "never needs this, as its lock ends with the process that holds it.",
          .example = "loam force-unlock 6b1d5c0e-7f3a-4d52-9c11-2e8a40f7b9d3",
          .operands = "LOCK_ID",
          .min_operands = 1,
          .max_operands = 1,
          .flags = combine({{switch_flag("force", "Do not ask first.")}, variable_flags()}),
          .run = run_force_unlock};
}

}  // namespace loam::cli

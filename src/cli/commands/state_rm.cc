#include <fmt/core.h>

#include "cli/command.h"
#include "cli/state_access.h"
#include "state/edit.h"

namespace loam::cli {
namespace {

int run_state_rm(Invocation& invocation) {
  Diagnostics& diagnostics = invocation.diagnostics;
  const auto targets = operands_as_targets(invocation);
  const auto session = targets ? open_state_to_edit(invocation, "state-rm") : nullptr;
  if (!session) return 1;
  state::State next = session->state();
  const auto removed = state::remove_instances(next, *targets, diagnostics);

  const bool dry_run = invocation.arguments.on("dry-run");
  std::string text;
  for (const address::Instance& address : removed) {
    text += fmt::format("{} {}\n", dry_run ? "Would remove" : "Removed", address.text());
  }
  if (dry_run) {
    invocation.terminal.out(removed.empty() ? "Would have removed nothing.\n" : text);
  } else if (removed.empty()) {
    diagnostics.error("state-rm-nothing"_code, "Invalid target address")
        .because("No address matches anything in the state, so nothing was changed.");
  } else if (session->commit(std::move(next), diagnostics)) {
    invocation.terminal.out(
        fmt::format("{}Successfully removed {} resource instance(s).\n", text, removed.size()));
  }
  return 0;
}

}  // namespace

Command state_rm_command() {
  return {.summary = "Forget objects without destroying them",
          .description =
              "Removes the instances at the given addresses from the state. The real "
              "objects go on existing, and a plan will want to create them again.",
          .example = "loam state rm 'aws_instance.web[0]' module.old",
          .operands = "ADDRESS...",
          .min_operands = 1,
          .max_operands = Command::any_number,
          .flags = combine({{switch_flag("dry-run", "Only show what would be removed.")},
                            state_editing_flags()}),
          .run = run_state_rm};
}

}  // namespace loam::cli

#include "cli/command.h"
#include "state/format.h"

namespace loam::cli {
namespace {

int run_state_pull(Invocation& invocation) {
  const auto session = invocation.project().open_state({}, invocation.diagnostics);
  if (!session) return 1;
  invocation.print_data(session->has_state() ? state::write_state(session->state()) : "");
  return 0;
}

}  // namespace

Command state_pull_command() {
  return {.summary = "Print the state",
          .description =
              "Prints the current workspace's state as JSON, sensitive values included. "
              "Prints nothing if there is none.",
          .example = "loam state pull > copy.tfstate",
          .flags = variable_flags(),
          .run = run_state_pull};
}

}  // namespace loam::cli

#include "cli/command.h"
#include "cli/state_access.h"
#include "state/edit.h"

namespace loam::cli {
namespace {

int run_state_list(Invocation& invocation) {
  const auto targets = operands_as_targets(invocation);
  const auto session = targets ? open_state_to_read(invocation) : nullptr;
  if (!session) return 1;
  std::string text;
  for (const address::Instance& address : state::list_instances(
           session->state(), *targets, invocation.arguments.text("id"), invocation.diagnostics)) {
    text.append(address.text()) += '\n';
  }
  invocation.print_data(text);
  return 0;
}

}  // namespace

Command state_list_command() {
  return {.summary = "List the resource instances in the state",
          .description =
              "Lists all instances in the state, or those at the given addresses of "
              "modules, resources and instances.",
          .example = "loam state list module.network",
          .operands = "[ADDRESS...]",
          .max_operands = Command::any_number,
          .flags = combine({{text_flag("id", "ID", "List only objects with this id attribute.")},
                            state_reading_flags(),
                            variable_flags()}),
          .run = run_state_list};
}

}  // namespace loam::cli

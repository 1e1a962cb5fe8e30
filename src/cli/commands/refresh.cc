#include "cli/command.h"
#include "cli/planning_flags.h"
#include "cli/program.h"
#include "project/operations.h"

namespace loam::cli {
namespace {

int run_refresh(Invocation& invocation) {
  render::RunView& view = invocation.view();
  std::optional<engine::PlanOptions> options = read_plan_options(invocation);
  if (!options) return 1;
  project::Project* project = open_with_program(invocation, invocation.project_options());
  if (project == nullptr) return 1;
  const std::optional<project::Run> run = [&] {
    const render::PhaseScope phase(view, {});
    return project::refresh(*project, *std::move(options), view, invocation.diagnostics);
  }();
  if (!run) return 1;
  invocation.flush_diagnostics();
  view.outputs(run->session->state().outputs);
  return 0;
}

}  // namespace

Command refresh_command() {
  return {.summary = "Bring the state up to date with the real objects",
          .description =
              "Asks the providers about each object, reads data sources again, and "
              "stores the result without asking. To see the result first, use \"loam "
              "apply -refresh-only\".",
          .example = "loam refresh -target=module.network",
          .flags = combine({targeting_flags(), run_flags()}),
          .json_events = true,
          .run = run_refresh};
}

}  // namespace loam::cli

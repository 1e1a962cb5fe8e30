#include "cli/command.h"
#include "cli/plan_files.h"
#include "cli/planning_flags.h"
#include "cli/program.h"
#include "project/operations.h"
#include "project/saved_plan.h"
#include "stack/run/host.h"

namespace loam::cli {
namespace {

constexpr int status_changes_planned = 2;

int run_plan(Invocation& invocation) {
  Diagnostics& diagnostics = invocation.diagnostics;
  render::RunView& view = invocation.view();
  const std::optional<engine::PlanOptions> options = read_plan_options(invocation);
  if (!options) return 1;
  if (invocation.json_events && invocation.arguments.on("summary")) {
    diagnostics.error("conflicting-formats"_code, "Conflicting output formats")
        .because("-summary is for people, and -json for programs.")
        .fix("Give one of them.");
    return 1;
  }
  const std::string out = invocation.arguments.text("out");
  const std::string generated = invocation.arguments.text("generate-config-out");
  if (options->generate_config &&
      !project::check_generated_config_path(invocation.path(generated), diagnostics)) {
    return 1;
  }

  project::Project* project = open_with_program(invocation, invocation.project_options());
  if (project == nullptr) return 1;
  const std::optional<project::Run> run =
      project::begin_planning(*project, backend::Access::plan, options->mode, view, diagnostics);
  if (!run) return 1;
  std::optional<plan::Plan> made = make_plan(invocation, *run, *options);
  if (!made || invocation.cancellation.requested()) return 1;
  if (!out.empty()) project::save_plan(*project, *run, *made, invocation.path(out), diagnostics);
  const plan::Plan& plan = invocation.keep(*std::move(made));
  const bool wrote_config =
      options->generate_config &&
      project::write_generated_config(plan, invocation.path(generated), diagnostics);

  view_plan(invocation, plan);
  invocation.flush_diagnostics();
  if (invocation.failed() || !plan.can_apply()) return 0;
  // A tree's plans are saved and approved together, so advice on saving one would mislead.
  const bool is_in_tree = invocation.job != nullptr && !invocation.job->is_foreground;
  if (!is_in_tree || !out.empty() || wrote_config)
    view.next_step(out, wrote_config ? generated : "");
  return invocation.arguments.on("detailed-exitcode") ? status_changes_planned : 0;
}

}  // namespace

Command plan_command() {
  return {
      .summary = "Show what an apply would change",
      .description =
          "Compares the configuration with the state and the real objects, and shows "
          "the changes that would make them agree. Changes nothing.",
      .example = "loam plan -var-file=prod.tfvars -out=tfplan",
      .flags = combine(
          {{text_flag("out", "FILE", "Save the plan, for \"loam apply FILE\"."),
            switch_flag("detailed-exitcode", "Exit with 2 if there are changes, and 0 if none."),
            switch_flag("summary", "Print one line for each change, and no progress lines."),
            text_flag("generate-config-out", "FILE",
                      "Write resource blocks for imports that have none, into a new file.")},
           planning_flags(),
           run_flags()}),
      .json_events = true,
      .run = run_plan};
}

}  // namespace loam::cli

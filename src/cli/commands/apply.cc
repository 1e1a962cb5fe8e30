#include <fmt/core.h>

#include "base/strings.h"
#include "cli/command.h"
#include "cli/plan_files.h"
#include "cli/planning_flags.h"
#include "cli/program.h"
#include "project/concealment.h"
#include "project/operations.h"
#include "project/saved_plan.h"

// `apply`, and `destroy`, which is `apply -destroy` in other words.
namespace loam::cli {
namespace {

/// Nobody is asked about the plan, and the apply that follows at once will give their results.
void drop_unknown_checks(Diagnostics& diagnostics) {
  Diagnostics kept;
  for (Diagnostic& diagnostic : diagnostics) {
    if (diagnostic.code != "check-unknown") kept.add(std::move(diagnostic));
  }
  diagnostics = std::move(kept);
}

enum class Verb : std::uint8_t { apply, destroy };

project::Question approval_question(plan::Mode mode, const std::string& workspace) {
  const std::string where =
      workspace == backend::default_workspace ? "" : " in workspace " + quote(workspace);
  switch (mode) {
    case plan::Mode::destroy:
      return {fmt::format("Do you really want to destroy all resources{}?", where),
              "Loam will destroy the objects shown above, and that cannot be undone.\n"
              "Only 'yes' will be accepted to confirm."};
    case plan::Mode::refresh_only:
      return {fmt::format("Would you like to update the state{} to reflect these changes?", where),
              "Loam will change the state, and no real object.\n"
              "Only 'yes' will be accepted to confirm."};
    case plan::Mode::normal: break;
  }
  return {fmt::format("Do you want to perform these actions{}?", where),
          "Loam will make the changes shown above.\nOnly 'yes' will be accepted to approve."};
}

bool is_approved(Invocation& invocation, const project::Run& run, const plan::Plan& plan) {
  if (invocation.arguments.on("auto-approve") || !plan.can_apply()) return true;
  invocation.flush_diagnostics();  // Warnings may change the answer.
  invocation.terminal.out("\n");
  const std::optional<std::string> answer =
      invocation.ask(approval_question(plan.mode, run.context.workspace));
  if (answer == "yes") return true;
  if (answer || invocation.cancellation.requested()) {
    invocation.view().message(plan.mode == plan::Mode::destroy ? "Destroy cancelled."
                                                               : "Apply cancelled.");
  } else {
    invocation.diagnostics.error("approval-not-given"_code, "error asking for approval: EOF")
        .because("The input ended with no answer, so nothing was changed.")
        .fix("Where nobody can answer, apply a saved plan or add -auto-approve.");
  }
  return false;
}

render::Outputs shown_outputs(const state::State& state, const plan::Plan& plan) {
  render::Outputs outputs = state.outputs;
  for (const std::string& name : project::concealed_outputs(plan)) {
    if (outputs.contains(name)) outputs.at(name).sensitive = true;
  }
  return outputs;
}

int carry_out(Invocation& invocation, project::Run& run, const plan::Plan& plan, Verb verb) {
  render::RunView& view = invocation.view();
  {
    const render::PhaseScope phase(view, render::Phase::applying(plan));
    if (!project::apply(run, plan, invocation.diagnostics)) return 1;
  }
  invocation.flush_diagnostics();
  view.summary(verb == Verb::destroy);
  if (const std::string path = invocation.arguments.text("state-out");
      !path.empty() && !invocation.json_events) {
    view.message("\nState path: " + path);
  }
  if (verb == Verb::apply) view.outputs(shown_outputs(run.session->state(), plan));
  return 0;
}

int plan_and_apply(Invocation& invocation, engine::PlanOptions options, Verb verb) {
  options.apply_follows = true;
  Diagnostics& diagnostics = invocation.diagnostics;
  render::RunView& view = invocation.view();
  if (invocation.json_events && !invocation.arguments.on("auto-approve")) {
    diagnostics.error("json-needs-approval"_code, "Plan file or auto-approve required")
        .because("With -json, Loam cannot ask for approval.")
        .fix("Apply a saved plan, or add -auto-approve.");
    return 1;
  }
  project::Project* project = open_with_program(invocation, invocation.project_options());
  if (project == nullptr) return 1;
  std::optional<project::Run> run =
      project::begin_planning(*project, backend::Access::write, options.mode, view, diagnostics);
  if (!run) return 1;
  std::optional<plan::Plan> made = make_plan(invocation, *run, options);
  if (!made || invocation.cancellation.requested()) return 1;
  const plan::Plan& plan = invocation.keep(*std::move(made));
  if (invocation.failed()) {
    if (!plan.changes.empty() || !plan.outputs.empty()) view_plan(invocation, plan);
    return 1;
  }
  if (invocation.arguments.on("auto-approve")) drop_unknown_checks(diagnostics);
  view_plan(invocation, plan);
  return is_approved(invocation, *run, plan) ? carry_out(invocation, *run, plan, verb) : 1;
}

/// OpenTofu passes over these in silence, and wrappers give them to both steps.
void warn_of_planning_flags(Invocation& invocation, const plan::Plan& plan) {
  for (const Flag& flag : planning_flags()) {
    if (!invocation.arguments.has(flag.name)) continue;
    if (flag.name == "destroy" && plan.mode == plan::Mode::destroy) continue;  // It orders a tree.
    invocation.diagnostics.warning("planning-flag-with-plan"_code, "Option has no effect")
        .because(fmt::format("A saved plan is applied as it is, whatever -{} says.", flag.name))
        .fix("Give the option to \"loam plan\".");
  }
}

int apply_saved_plan(Invocation& invocation, const std::string& name) {
  Diagnostics& diagnostics = invocation.diagnostics;
  std::optional<plan::Plan> loaded =
      project::load_plan(invocation.project(), invocation.path(name), name, diagnostics);
  if (!loaded) return 1;
  const plan::Plan& plan = invocation.keep(*std::move(loaded));
  warn_of_planning_flags(invocation, plan);
  project::Project& project = invocation.open_project(invocation.project_options(), &plan);
  render::RunView& view = invocation.view();
  std::optional<project::Run> run = project::resume_plan(
      project, plan, view, [&](const std::string& line) { view.message(line); }, diagnostics);
  if (!run || invocation.failed()) return 1;
  view.saved_plan(plan);
  return carry_out(invocation, *run, plan, Verb::apply);
}

int run_apply(Invocation& invocation) {
  const std::optional<engine::PlanOptions> options = read_plan_options(invocation);
  if (!options) return 1;
  const std::vector<std::string>& operands = invocation.arguments.operands();
  if (operands.empty()) return plan_and_apply(invocation, *options, Verb::apply);
  return apply_saved_plan(invocation, operands.front());
}

int run_destroy(Invocation& invocation) {
  std::optional<engine::PlanOptions> options = read_plan_options(invocation);
  if (!options) return 1;
  if (options->mode != plan::Mode::normal) {
    invocation.diagnostics.error("destroy-with-mode"_code, "Invalid mode option")
        .because("This command always destroys, so it takes neither -destroy nor -refresh-only.")
        .fix("Leave the option out, or give it to \"loam apply\".");
    return 1;
  }
  if (const auto& operands = invocation.arguments.operands(); !operands.empty()) {
    invocation.diagnostics
        .error("destroy-with-plan"_code, "Destroy can't be called with a plan file")
        .because("A saved plan says by itself what it destroys.")
        .fix(fmt::format("Run: loam apply {}", quote(operands.front())));
    return 1;
  }
  options->mode = plan::Mode::destroy;
  return plan_and_apply(invocation, *options, Verb::destroy);
}

Flags applying_flags() {
  return combine({{switch_flag("auto-approve", "Do not ask before making the changes.")},
                  planning_flags(),
                  run_flags()});
}

}  // namespace

Command apply_command() {
  return {.summary = "Create, update and destroy objects to match the configuration",
          .description =
              "Makes a plan, shows it, asks for approval and carries it out. Given a "
              "saved plan, carries that out without asking.",
          .example = "loam apply tfplan",
          .operands = "[PLAN]",
          .max_operands = 1,
          .flags = applying_flags(),
          .json_events = true,
          .run = run_apply};
}

Command destroy_command() {
  return {.summary = "Destroy every object in the state",
          .description =
              "Plans to destroy the objects that the state tracks, asks for approval "
              "and destroys them, as \"loam apply -destroy\" does.",
          .example = "loam destroy -target=module.staging",
          .max_operands = 1,  // So that a plan gets an error of its own.
          .flags = applying_flags(),
          .json_events = true,
          .run = run_destroy};
}

}  // namespace loam::cli

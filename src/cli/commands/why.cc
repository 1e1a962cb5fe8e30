#include "render/why.h"

#include <fmt/core.h>

#include "base/strings.h"
#include "cli/command.h"
#include "cli/plan_files.h"
#include "cli/planning_flags.h"
#include "cli/program.h"
#include "cli/shared_flags.h"
#include "project/operations.h"
#include "project/saved_plan.h"

namespace loam::cli {
namespace {

constexpr std::string_view output_prefix = "output.";

void explain(Invocation& invocation, const plan::Plan& whole, const config::Config& root,
             const address::Target& target) {
  const std::optional<plan::Plan> shown = concealed_plan(invocation, whole);
  const plan::Plan& plan = shown ? *shown : whole;
  const std::string& asked = invocation.arguments.operands().front();
  const std::vector<render::Cause> causes =
      asked.starts_with(output_prefix)
          ? render::explain_output(plan, root, asked.substr(output_prefix.size()))
          : render::explain_changes(plan, root, target);
  if (causes.empty()) {
    std::vector<std::string> planned;
    planned.reserve(2 * plan.changes.size());
    for (const plan::Change& change : plan.changes) {
      address::Instance keyless = change.address;
      keyless.key = {};
      planned.push_back(keyless.text());
      planned.push_back(change.address.text());
    }
    invocation.diagnostics.error("not-in-plan"_code, "No such address in the plan")
        .because(fmt::format("The plan has nothing at {}.", quote(asked)))
        .fix(did_you_mean(asked, planned, "\"loam plan -summary\" lists what changes."));
    return;
  }
  invocation.print_data(invocation.arguments.on("json")
                            ? render::causes_json(causes)
                            : render::causes_text(causes, invocation.view_options()));
}

void explain_saved_plan(Invocation& invocation, const address::Target& target,
                        const std::string& name) {
  Diagnostics& diagnostics = invocation.diagnostics;
  const auto plan =
      project::load_plan(invocation.project(), invocation.path(name), name, diagnostics);
  if (!plan) return;
  const project::PlannedConfiguration configuration(invocation.project_options(), *plan,
                                                    diagnostics);
  if (const config::Config* root = configuration.tree()) explain(invocation, *plan, *root, target);
}

void explain_new_plan(Invocation& invocation, const address::Target& target) {
  const std::optional<engine::PlanOptions> options = read_plan_options(invocation);
  if (!options) return;
  project::Project* project = open_with_program(invocation, invocation.project_options());
  if (project == nullptr) return;
  event::Sink unheard;
  const std::optional<project::Run> run = project::begin_planning(
      *project, backend::Access::plan, options->mode, unheard, invocation.diagnostics);
  if (!run) return;
  const std::optional<plan::Plan> plan = make_plan_unseen(invocation, *run, *options);
  // An error such as that of `prevent_destroy` is just when the question comes up.
  if (plan && !plan->changes.empty()) invocation.flush_diagnostics_to_stderr();
  if (plan && (!plan->errored || !plan->changes.empty()))
    explain(invocation, *plan, run->context.config, target);
}

int run_why(Invocation& invocation) {
  const std::vector<std::string>& operands = invocation.arguments.operands();
  const auto target = address::parse_target_or_pattern(operands.front(), invocation.diagnostics);
  if (!target) return 1;
  operands.size() == 2 ? explain_saved_plan(invocation, *target, operands.back())
                       : explain_new_plan(invocation, *target);
  return 0;
}

}  // namespace

Command why_command() {
  return {.summary = "Show the chain of causes behind a planned change",
          .description =
              "Says why a resource, an instance, all of a module or output.NAME changes, step by "
              "step, with the file and line of each. Reads the saved PLAN, which needs nothing "
              "else, or plans now.",
          .example = "loam why aws_instance.web tfplan",
          .operands = "ADDRESS [PLAN]",
          .min_operands = 1,
          .max_operands = 2,
          .flags = anywhere(combine({{switch_flag("json", "Print JSON.")},
                                     planning_flags(),
                                     variable_flags(),
                                     program_flags(),
                                     input_flags(),
                                     locking_flags(),
                                     parallelism_flags(),
                                     state_reading_flags()})),
          .run = run_why};
}

}  // namespace loam::cli

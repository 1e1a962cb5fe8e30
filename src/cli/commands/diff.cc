#include <array>

#include "cli/command.h"
#include "cli/plan_files.h"
#include "cli/shared_flags.h"
#include "render/comparison.h"

namespace loam::cli {
namespace {

constexpr int status_plans_differ = 2;

render::Comparison compare_two(const plan::Plan& first, const plan::Plan& second) {
  return render::compare_plans(std::array{render::TitledPlan{.plan = &first}},
                               std::array{render::TitledPlan{.plan = &second}});
}

int run_diff(Invocation& invocation) {
  const std::vector<std::string>& names = invocation.arguments.operands();
  const std::optional<plan::Plan> first = load_any_plan(invocation, names[0]);
  if (!first) return 1;
  const std::optional<plan::Plan> second = load_any_plan(invocation, names[1]);
  if (!second) return 1;

  render::Comparison comparison = compare_two(*first, *second);
  if (!comparison.complete && comparison.differences.empty()) {
    const bool errored = first->errored || second->errored;
    invocation.diagnostics.error("plans-not-comparable"_code, "Cannot tell whether the plans agree")
        .because(errored ? "Planning ended with an error, so a plan does not hold all its changes."
                         : "Their actions are the same, but their values cannot be read.")
        .fix(errored ? "Mend the error and plan again." : "Add -install.");
    return 1;
  }
  const bool are_same = comparison.same();
  const std::optional<plan::Plan> first_shown = concealed_plan(invocation, *first);
  const std::optional<plan::Plan> second_shown = concealed_plan(invocation, *second);
  if (!are_same && (first_shown || second_shown))
    comparison = compare_two(first_shown.value_or(*first), second_shown.value_or(*second));
  invocation.print_data(
      invocation.arguments.on("json")
          ? render::comparison_json(comparison)
          : render::comparison_text(comparison, names[0], names[1], invocation.view_options()));
  return are_same ? 0 : status_plans_differ;
}

}  // namespace

Command diff_command() {
  return {.summary = "Tell whether two saved plans make the same changes",
          .description =
              "Compares the actions and values of two saved plans, and shows where they "
              "differ. A secret that differs is named but not shown. Exits with 0 if they make "
              "the same changes, with 2 if they do not, and with 1 after an error.",
          .example = "loam diff reviewed.tfplan fresh.tfplan",
          .operands = "PLAN PLAN",
          .min_operands = 2,
          .max_operands = 2,
          .flags = anywhere(combine(
              {{switch_flag("json", "Print JSON.")}, plan_reading_flags(), variable_flags()})),
          .run = run_diff};
}

}  // namespace loam::cli

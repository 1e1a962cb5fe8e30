#include "cli/units/run.h"

#include <algorithm>

#include "cli/command.h"
#include "cli/units/flags.h"
#include "project/result_file.h"
#include "stack/run/runner.h"
#include "stack/views/views.h"

// `run`, and `stack run`, which is `run --all` in other words.
namespace loam::cli {
namespace {

void write_reviews(Invocation& invocation, const std::vector<stack::UnitResult>& results) {
  const std::vector<render::TitledPlan> plans = stack::titled_plans(results);
  if (const std::string file = invocation.arguments.text("markdown-out"); !file.empty())
    project::write_result_file(invocation.path(file), render::plans_markdown(plans));
  if (const std::string file = invocation.arguments.text("html-out"); !file.empty())
    project::write_result_file(invocation.path(file), render::plans_html(plans));
}

/// A failure outweighs the changes of `-detailed-exitcode`.
int combined_status(const std::vector<stack::UnitResult>& results) {
  int status = 0;
  for (const stack::UnitResult& result : results) {
    if (result.outcome == stack::Outcome::failed || result.outcome == stack::Outcome::skipped)
      return 1;
    status = std::max(status, result.status);
  }
  return status;
}

int run_units(Invocation& invocation, bool all) {
  std::optional<stack::Options> options = read_unit_options(invocation, all);
  if (!options) return 1;
  all = options->all;
  UnitHost host(invocation, *std::move(options));
  if (invocation.failed()) return 1;
  const auto results = stack::run_tree(host.context(), invocation.diagnostics);
  if (!results) return 1;
  write_reviews(invocation, *results);
  if (!all && results->front().outcome != stack::Outcome::excluded) return results->front().status;
  if (!is_unit_flag_on(invocation, "summary-disable")) {
    const render::Streams streams = invocation.streams();
    (host.prints_data() ? streams.err : streams.out)(
        stack::results_table(*results, invocation.arguments.operands().front()));
  }
  return combined_status(*results);
}

int run_run(Invocation& invocation) {
  const auto is_given = [&](const Flag& flag) { return invocation.arguments.has(flag.name); };
  const bool selects = std::ranges::any_of(unit_selecting_flags(), is_given);
  return run_units(invocation,
                   selects || is_unit_flag_on(invocation, "all") || invocation.arguments.on("a"));
}

}  // namespace

Command run_units_command() {
  return {
      .summary = "Run a command in one Terragrunt unit, or with --all in a whole tree",
      .description =
          "Runs a command as the terragrunt.hcl in this folder says. With --all, runs it in every "
          "unit below, side by side and each after its dependencies; "
          "a destroy goes in reverse. A plan gives each unit the planned outputs of its "
          "dependencies. Options may have two dashes, and most can be set by Terragrunt's TG_ "
          "variables.",
      .example = "loam run --all -- plan -detailed-exitcode",
      .operands = "[--] COMMAND [arguments]",
      .min_operands = 1,
      .max_operands = Command::any_number,
      .flags = combine(
          {{switch_flag(
                "all",
                "Run in every unit below this folder. Implied by the options that select units."),
            switch_flag("a", "")},
           unit_selecting_flags(),
           unit_running_flags(),
           unit_reading_flags()}),
      .wraps_command = true,
      .run = run_run};
}

Command stack_run_command() {
  Command command = run_units_command();
  command.summary = "The same as run --all";
  command.example = "loam stack run apply";
  command.run = [](Invocation& invocation) { return run_units(invocation, true); };
  return command;
}

}  // namespace loam::cli

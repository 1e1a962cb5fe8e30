#include "cli/command.h"
#include "cli/units/flags.h"
#include "cli/units/run.h"
#include "stack/views/views.h"

// The commands that look at a Terragrunt tree without running it.
namespace loam::cli {
namespace {

/// Prints what `view` makes of the units, as a `plan` would read them unless a command is named.
int show_units(Invocation& invocation, bool all,
               const std::function<std::string(stack::RunContext&)>& view) {
  std::optional<stack::Options> options = read_unit_options(invocation, all);
  if (!options) return 1;
  if (options->command.words.empty()) options->command.words = {all ? "plan" : "render"};
  UnitHost host(invocation, *std::move(options));
  if (invocation.failed()) return 1;
  invocation.print_data(view(host.context()));
  return 0;
}

int run_stack_list(Invocation& invocation) {
  const auto view = invocation.arguments.on("json") ? stack::waves_json : stack::waves_text;
  return show_units(invocation, true,
                    [&](const stack::RunContext& context) { return view(context.tree); });
}

int run_stack_graph(Invocation& invocation) {
  return show_units(invocation, true, [](const stack::RunContext& context) {
    return stack::tree_graph(context.tree);
  });
}

int run_stack_render(Invocation& invocation) {
  const auto view = invocation.arguments.on("json") ? stack::settings_json : stack::settings_text;
  return show_units(invocation, false, [&](stack::RunContext& context) {
    return view(stack::shown_settings(context, *context.tree.find(invocation.directory),
                                      invocation.arguments.on("show-sensitive"),
                                      invocation.diagnostics));
  });
}

int run_stack_generate(Invocation& invocation) {
  std::optional<stack::Options> options = read_unit_options(invocation, true);
  if (!options) return 1;
  stack::Session session(*std::move(options), invocation.cancellation, invocation.streams().err);
  for (const auto& [directory, origins] : stack::discover_units(session, invocation.diagnostics)) {
    if (!origins.empty()) invocation.terminal.out("Generated " + session.shown(directory) + "\n");
  }
  return 0;
}

}  // namespace

Command stack_list_command() {
  return {
      .summary = "List the units of a Terragrunt tree in waves",
      .description =
          "Lists the units that \"loam run --all COMMAND\" would run, in waves whose units wait "
          "only for earlier waves. COMMAND is plan unless it is given.",
      .example = "loam stack list -json --changed-since origin/main",
      .operands = "[COMMAND]",
      .max_operands = 1,
      .flags = anywhere(combine(
          {{switch_flag("json", "Print JSON.")}, unit_selecting_flags(), unit_reading_flags()})),
      .run = run_stack_list};
}

Command stack_graph_command() {
  return {.summary = "Draw the units of a Terragrunt tree",
          .description =
              "Prints the units and their dependencies for Graphviz. Those that are needed but not "
              "selected are dashed.",
          .example = "loam stack graph | dot -Tsvg >units.svg",
          .flags = combine({unit_selecting_flags(), unit_reading_flags()}),
          .run = run_stack_graph};
}

Command stack_render_command() {
  return {.summary = "Show a unit's merged settings, and where each came from",
          .description =
              "Evaluates the terragrunt.hcl in this folder with its includes and the stored "
              "outputs of its dependencies, and prints each setting with its file and line.",
          .example = "loam -chdir=prod/app stack render",
          .flags = combine(
              {{switch_flag("json", "Print JSON.")}, sensitive_flags(), unit_reading_flags()}),
          .run = run_stack_render};
}

Command stack_generate_command() {
  return {.summary = "Make the units of terragrunt.stack.hcl files",
          .description =
              "Copies the units that each terragrunt.stack.hcl below this folder names, and writes "
              "their values. \"loam run --all\" does so by itself.",
          .example = "loam stack generate",
          .flags = unit_reading_flags(),
          .run = run_stack_generate};
}

}  // namespace loam::cli

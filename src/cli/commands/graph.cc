#include <fmt/core.h>

#include "base/strings.h"
#include "cli/command.h"
#include "cli/program.h"
#include "project/operations.h"
#include "project/saved_plan.h"

namespace loam::cli {
namespace {

int run_graph(Invocation& invocation) {
  Diagnostics& diagnostics = invocation.diagnostics;
  const std::string plan_name = invocation.arguments.text("plan");
  const std::string type = invocation.arguments.text("type", plan_name.empty() ? "plan" : "apply");
  if (type != "plan" && type != "plan-refresh-only" && type != "plan-destroy" && type != "apply") {
    diagnostics.error("unknown-graph-type"_code, "Unsupported graph type")
        .because(fmt::format("There is no graph of the type {}.", quote(type)))
        .fix("Give -type as plan, plan-refresh-only, plan-destroy or apply.");
    return 1;
  }
  const plan::Plan* saved = nullptr;
  if (!plan_name.empty()) {
    auto loaded = project::load_plan(invocation.project(), invocation.path(plan_name), plan_name,
                                     diagnostics);
    if (!loaded) return 1;
    saved = &invocation.keep(*std::move(loaded));
  }

  event::Sink unheard;
  project::Project* project = saved != nullptr
                                  ? &invocation.open_project(invocation.project_options(), saved)
                                  : open_with_program(invocation, invocation.project_options());
  if (project == nullptr) return 1;
  const std::optional<project::Run> run = project::begin_reading(*project, unheard, diagnostics);
  if (!run) return 1;
  invocation.print_data(engine::draw_graph(run->context,
                                           saved != nullptr ? saved->prior_state : run->state,
                                           type == "apply" ? saved : nullptr, diagnostics));
  return 0;
}

}  // namespace

Command graph_command() {
  return {.summary = "Draw the dependency graph",
          .description =
              "Prints what depends on what in the DOT language, which Graphviz reads. A "
              "cycle is reported as an error that gives its path.",
          .example = "loam graph | dot -Tsvg > graph.svg",
          .flags = combine(
              {{text_flag("plan", "FILE", "Draw the steps of a saved plan."),
                text_flag("type", "TYPE",
                          "\"apply\" for the steps of -plan; \"plan\", \"plan-destroy\" and "
                          "\"plan-refresh-only\" all draw the configuration."),
                switch_flag("draw-cycles", ""), switch_flag("verbose", ""),
                count_flag("module-depth", "")},
               variable_flags(),
               program_flags()}),
          .run = run_graph};
}

}  // namespace loam::cli

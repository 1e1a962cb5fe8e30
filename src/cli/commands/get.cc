#include "cli/command.h"
#include "cli/install_progress.h"
#include "cli/program.h"
#include "testing/suite.h"

namespace loam::cli {
namespace {

int run_get(Invocation& invocation) {
  project::Project* project = open_with_program(invocation, invocation.project_options());
  if (project == nullptr) return 1;
  testing::Suite tests(*project, invocation.arguments.text("test-directory"));
  project::install_modules(*project, invocation.arguments.on("update"), nullptr,
                           install_progress(invocation), invocation.diagnostics);
  return 0;
}

}  // namespace

Command get_command() {
  const Flags own{switch_flag("update", "Resolve branches, tags and version constraints again."),
                  switch_flag("json", "Print a stream of JSON events.")};
  return {.summary = "Install the modules that the configuration calls",
          .description = "Does the part of init that concerns modules, and nothing else.",
          .example = "loam get",
          .flags = combine({own, test_directory_flags(), variable_flags(), program_flags()}),
          .json_events = true,
          .run = run_get};
}

}  // namespace loam::cli

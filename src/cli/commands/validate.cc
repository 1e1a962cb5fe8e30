#include "cli/command.h"
#include "cli/program.h"
#include "project/operations.h"
#include "render/diagnostics.h"
#include "testing/suite.h"

namespace loam::cli {
namespace {

int run_validate(Invocation& invocation) {
  const Arguments& arguments = invocation.arguments;
  project::Options options = invocation.project_options();
  if (!arguments.operands().empty()) {
    options.module_directory = invocation.path(arguments.operands().front());
  }
  std::optional<testing::Suite> tests;
  if (project::Project* project = open_with_program(invocation, std::move(options))) {
    if (!arguments.on("no-tests")) tests.emplace(*project, arguments.text("test-directory"));
    project::validate(*project, invocation.diagnostics);
    if (tests) tests->validate(invocation.diagnostics);
  }

  if (arguments.on("json")) {
    Diagnostics found = invocation.take_diagnostics();
    found.sort();
    invocation.terminal.out(render::validation_json(found));
  } else if (!invocation.failed()) {
    const bool warned = invocation.flush_diagnostics();
    invocation.terminal.out(
        invocation.styled(warned ? "[green][bold]Success![reset] The configuration is valid, but "
                                   "there were some validation warnings as shown above.\n"
                                 : "[green][bold]Success![reset] The configuration is valid.\n") +
        "\n");
  }
  return 0;
}

}  // namespace

Command validate_command() {
  return {.summary = "Check the configuration without planning",
          .description =
              "Checks syntax, references, types and the providers' own rules. Needs "
              "\"loam init\", but no state, variable values or credentials.",
          .example = "loam validate -json",
          .operands = "[DIR]",
          .max_operands = 1,
          .flags = combine({{switch_flag("json", "Print the result as JSON."),
                             switch_flag("no-tests", "Leave out the test files.")},
                            test_directory_flags(),
                            variable_flags(),
                            program_flags()}),
          .run = run_validate};
}

}  // namespace loam::cli

#include "cli/command.h"
#include "cli/program.h"
#include "hcl/parse.h"
#include "project/operations.h"

namespace loam::cli {
namespace {

std::optional<address::Instance> read_import_address(const std::string& text,
                                                     Diagnostics& diagnostics) {
  // OpenTofu gives this one argument a name in its errors.
  const auto source = std::make_shared<SourceFile>("<import-address>", text);
  const auto traversal = hcl::parse_traversal(source, diagnostics);
  if (!traversal || !address::read_target(*traversal, diagnostics)) return std::nullopt;
  return address::parse_instance(text, diagnostics);
}

int run_import(Invocation& invocation) {
  const std::vector<std::string>& operands = invocation.arguments.operands();
  Diagnostics& diagnostics = invocation.diagnostics;
  const std::optional<address::Instance> address = read_import_address(operands[0], diagnostics);
  if (!address) return 1;
  project::Options options = invocation.project_options();
  options.module_directory = invocation.path(invocation.arguments.text("config", "."));
  project::Project* project = open_with_program(invocation, std::move(options));
  if (project == nullptr) return 1;
  if (!project::import_object(*project, *address, operands[1], invocation.view(), diagnostics)) {
    return 1;
  }
  invocation.terminal.out(
      invocation.styled(
          "[reset][green]\nImport successful!\n\nThe object is now in the state. Run "
          "\"loam plan\" to see whether the\nconfiguration describes it as it is.\n") +
      "\n");
  return 0;
}

}  // namespace

Command import_command() {
  return {.summary = "Put an existing object into the state",
          .description =
              "Asks a provider for the object that has this ID, and records it as the "
              "instance at ADDRESS, whose resource block must exist. The provider's "
              "documentation gives the form of the ID.",
          .example = "loam import 'aws_instance.web[0]' i-0123456789abcdef0",
          .operands = "ADDRESS ID",
          .min_operands = 2,
          .max_operands = 2,
          .flags = combine({{text_flag("config", "DIR", "Read the root module from this folder."),
                             switch_flag("ignore-remote-version", "")},
                            variable_flags(),
                            program_flags(),
                            input_flags(),
                            locking_flags(),
                            parallelism_flags(),
                            state_writing_flags()}),
          .run = run_import};
}

}  // namespace loam::cli

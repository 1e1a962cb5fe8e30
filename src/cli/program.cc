#include "cli/program.h"

#include <fmt/core.h>

#include "codegen/program/emitted.h"
#include "codegen/sdk/operations.h"

namespace loam::cli {

Flags program_flags() {
  return {default_on_flag("program", "Use program.tf.json as it is, without running the program.")};
}

project::Project* open_with_program(Invocation& invocation, project::Options options) {
  // With a project open, an interrupt waits for the program to be ended.
  project::Project& project = invocation.open_project(options);
  if (!invocation.arguments.on("program", true)) {
    return codegen::check_emitted(project.module_directory(), invocation.diagnostics) ? &project
                                                                                      : nullptr;
  }
  const auto run = codegen::run_program(options, invocation.cancellation, invocation.diagnostics);
  if (!run) return nullptr;
  if (!run->ran) return &project;
  invocation.terminal.err(run->printed);
  return &invocation.open_project(std::move(options));
}

bool generate_and_report(Invocation& invocation, const std::vector<codegen::SdkSettings>& sdks,
                         bool only_changes) {
  const auto generated = codegen::generate_sdks(
      invocation.open_project(invocation.project_options()), sdks, invocation.diagnostics);
  if (!generated) return false;
  for (const codegen::GeneratedSdk& sdk : *generated) {
    if (sdk.changed > 0) {
      invocation.view().message(fmt::format("Generated the {} SDK in {}: {} files, {} changed.",
                                            sdk.language, sdk.directory, sdk.files, sdk.changed));
    } else if (!only_changes) {
      invocation.view().message(
          fmt::format("The {} SDK in {} is up to date.", sdk.language, sdk.directory));
    }
  }
  return true;
}

}  // namespace loam::cli

#pragma once

#include <vector>

#include "cli/invocation.h"
#include "codegen/settings.h"

// For root modules that are programs, written with typed SDKs.
namespace loam::cli {

/// `-program`, for the commands that call `open_with_program`.
[[nodiscard]] Flags program_flags();

/// Runs the program that `loam.hcl` names, if any, and opens the project. Null after an error.
[[nodiscard]] project::Project* open_with_program(Invocation& invocation, project::Options options);

/// Opens a new project, generates the SDKs and prints a line for each. False after an error.
bool generate_and_report(Invocation& invocation, const std::vector<codegen::SdkSettings>& sdks,
                         bool only_changes = false);

}  // namespace loam::cli

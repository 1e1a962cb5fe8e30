#include <algorithm>

#include "cli/command.h"
#include "project/formatting.h"

namespace loam::cli {
namespace {

constexpr int status_fmt_failed = 2;
constexpr int status_not_formatted = 3;

int run_fmt(Invocation& invocation) {
  const Arguments& arguments = invocation.arguments;
  Diagnostics& diagnostics = invocation.diagnostics;
  invocation.failure_status = status_fmt_failed;
  const bool filters = !arguments.operands().empty() && arguments.operands().front() == "-";
  const bool checks = arguments.on("check");
  const bool lists = arguments.on("list", true) && !filters;
  const bool writes = arguments.on("write", true) && !filters && !checks;
  const bool prints = !checks && !lists && !writes && !arguments.on("diff");

  const project::FormatOptions options{.write = writes,
                                       .diff = arguments.on("diff"),
                                       .recursive = arguments.on("recursive"),
                                       .directory = invocation.directory,
                                       .environment = invocation.environment};
  const std::vector<project::Formatted> files =
      filters ? std::vector{project::format_text("<stdin>", invocation.terminal.read_rest(),
                                                 options, diagnostics)}
              : project::format_files(arguments.operands(), options, diagnostics);

  std::string output;
  for (const project::Formatted& file : files) {
    if (lists && file.changed) output += file.name + "\n";
    output += prints ? file.text : file.diff;
  }
  if (!checks || (lists && !invocation.failed())) invocation.terminal.out(output);
  return checks && std::ranges::any_of(files, &project::Formatted::changed) ? status_not_formatted
                                                                            : 0;
}

}  // namespace

Command fmt_command() {
  return {.summary = "Rewrite files in the standard style",
          .description =
              "Formats the configuration, variable and test files in the given folders, or in this "
              "one, and names those that changed. A target may also be a file, or \"-\" to filter "
              "standard input. Files in JSON syntax are left alone.",
          .example = "loam fmt -check -recursive",
          .operands = "[TARGET...]",
          .max_operands = Command::any_number,
          .flags = {switch_flag("check", "Write nothing, and exit with 3 if a file would change."),
                    switch_flag("diff", "Show the changes."),
                    switch_flag("recursive", "Format subfolders too."),
                    default_on_flag("list", "Do not name the files that change."),
                    default_on_flag("write", "Leave the files as they are.")},
          .run = run_fmt};
}

}  // namespace loam::cli

#include "cli/shell/completion.h"

#include <fmt/core.h>

#include "base/strings.h"
#include "cli/command.h"

namespace loam::cli {
namespace {

int run_completion(Invocation& invocation) {
  const std::vector<std::string>& operands = invocation.arguments.operands();
  if (invocation.arguments.on("suggest")) {
    invocation.terminal.out(completions(operands));
    return 0;
  }
  const std::string shell = join(operands, " ");
  if (const auto script = completion_script(shell)) {
    invocation.terminal.out(*script);
    return 0;
  }
  invocation.diagnostics.error("unknown-shell"_code, "Unsupported shell")
      .because(fmt::format("Loam has no completion for {}.", quote(shell)))
      .fix("Name one of bash, zsh and fish.");
  return 1;
}

}  // namespace

Command completion_command() {
  return {
      .summary = "Print the completion script for bash, zsh or fish",
      .description =
          "Prints a script that makes SHELL complete Loam's commands and options. SHELL is "
          "bash, zsh or fish. The package and \"make install\" put these scripts in place.",
      .example = "source <(loam completion bash)",
      .operands = "SHELL",
      .min_operands = 1,
      .max_operands = Command::any_number,
      .flags = {switch_flag("suggest", "")},  // For the scripts: the operands are what is typed.
      .run = run_completion};
}

}  // namespace loam::cli

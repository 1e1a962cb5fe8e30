#include "project/console.h"

#include "base/strings.h"
#include "cli/command.h"
#include "cli/line_editor.h"
#include "cli/program.h"
#include "hcl/parse.h"
#include "project/operations.h"
#include "render/diagnostics.h"
#include "render/value.h"

namespace loam::cli {
namespace {

constexpr std::string_view console_help =
    "Type an expression, such as var.region or aws_instance.web.id, to see its value.\n"
    "Resources have their values from the state, which the console never changes.\n"
    "\n"
    "  type(EXPRESSION)  shows the type of a value\n"
    "  exit              leaves, as do Ctrl-C and Ctrl-D\n"
    "\n"
    "An expression goes on over several lines while a bracket or heredoc is open, and after a\n"
    "line that ends with a backslash.\n";

/// One expression or command, however many lines it takes. Nothing at the end of input.
std::optional<std::string> read_console_entry(LineEditor& editor) {
  std::optional<std::string> entry;
  while (const std::optional<std::string> line = editor.read(entry ? ". " : "> ")) {
    entry = entry ? *std::move(entry) + "\n" + *line : *line;
    if (hcl::is_unfinished(*entry)) continue;
    if (!entry->ends_with('\\')) break;
    entry->pop_back();
  }
  return entry;
}

/// Prints without failing the command: an error at a prompt ends nothing, and a broken local value
/// may be just what the user has come to look into.
void show_console_problems(Invocation& invocation, Diagnostics problems) {
  if (problems.empty()) return;
  const render::Streams streams = invocation.streams();
  render::print_diagnostics(std::move(problems), invocation.view_options(),
                            {streams.err, streams.err});
}

/// False after an error.
bool answer_console_entry(Invocation& invocation, const engine::Evaluator& evaluator,
                          const std::string& entry) {
  if (const std::string_view word = trim(entry); word.empty() || word == "help") {
    invocation.terminal.out(word.empty() ? "\n" : console_help);
    return true;
  }
  Diagnostics problems;
  const auto answer = project::console_answer(evaluator, entry, problems);
  show_console_problems(invocation, std::move(problems));
  if (!answer) return false;
  const Value& value = answer->value;
  invocation.terminal.out(
      (answer->is_type ? std::string(value.as_string()) : render::value_text(value)) + "\n");
  return true;
}

int run_console(Invocation& invocation) {
  project::Project* project = open_with_program(invocation, invocation.project_options());
  if (project == nullptr) return 1;
  event::Sink unheard;
  const std::optional<project::Run> run =
      project::begin_reading(*project, unheard, invocation.diagnostics);
  if (!run) return 1;
  invocation.flush_diagnostics_to_stderr();
  Diagnostics problems;
  const engine::Evaluator evaluator(run->context, run->state, nullptr, run->variables, problems);
  show_console_problems(invocation, std::move(problems));

  LineEditor editor(invocation.terminal);
  while (const std::optional<std::string> entry = read_console_entry(editor)) {
    if (trim(*entry) == "exit" || invocation.cancellation.requested()) break;
    const bool answered = answer_console_entry(invocation, evaluator, *entry);
    if (!answered && !invocation.terminal.input_is_terminal()) return 1;
  }
  return 0;
}

}  // namespace

Command console_command() {
  return {.summary = "Try out expressions",
          .description =
              "Evaluates expressions against the configuration and the state, changing neither. "
              "With input from a pipe or file, it prints each value and stops at the first error.",
          .example = "echo 'cidrsubnet(var.network, 8, 1)' | loam console",
          .flags = combine({variable_flags(), program_flags(), state_reading_flags()}),
          .run = run_console};
}

}  // namespace loam::cli

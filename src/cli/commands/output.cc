#include "cli/command.h"
#include "render/outputs.h"

namespace loam::cli {
namespace {

int run_output(Invocation& invocation) {
  const Arguments& arguments = invocation.arguments;
  Diagnostics& diagnostics = invocation.diagnostics;
  const std::string name = arguments.operands().empty() ? "" : arguments.operands().front();
  auto format = arguments.on("json") ? render::OutputFormat::json : render::OutputFormat::text;
  if (arguments.on("raw")) format = render::OutputFormat::raw;
  if (arguments.on("raw") && arguments.on("json")) {
    diagnostics.error("conflicting-output-formats"_code, "Invalid output format")
        .because("-raw and -json are two different formats.")
        .fix("Use one of the two.");
    return 1;
  }
  if (arguments.on("raw") && name.empty()) {
    diagnostics.error("raw-needs-name"_code, "Output name required")
        .because("-raw prints exactly one value.")
        .fix("Name the output: loam output -raw NAME");
    return 1;
  }

  const auto session = invocation.project().open_state({}, diagnostics);
  if (!session) return 1;
  // Scripts capture standard output, so what is said of the state must stay out of it.
  invocation.flush_diagnostics_to_stderr();
  invocation.terminal.out(render::output_report(session->state().outputs, name, format,
                                                invocation.view_options(), diagnostics));
  return 0;
}

}  // namespace

Command output_command() {
  return {.summary = "Show the root module's output values",
          .description =
              "Prints one output from the state, or all of them. A sensitive output is "
              "shown if it is named, or with -json.",
          .example = "loam output -raw address",
          .operands = "[NAME]",
          .max_operands = 1,
          .extra_operand_summary = "Unexpected argument",
          .flags = combine({{switch_flag("json", "Print JSON."),
                             switch_flag("raw", "Print a string, number or bool as bare text.")},
                            sensitive_flags(),
                            state_reading_flags(),
                            variable_flags()}),
          .run = run_output};
}

}  // namespace loam::cli

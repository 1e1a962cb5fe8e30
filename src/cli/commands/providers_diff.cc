#include "cli/command.h"
#include "upgrade/diff/releases.h"
#include "upgrade/diff/views.h"

namespace loam::cli {
namespace {

int run_providers_diff(Invocation& invocation) {
  const Arguments& arguments = invocation.arguments;
  Diagnostics& diagnostics = invocation.diagnostics;
  if (arguments.on("json") && arguments.on("markdown")) {
    diagnostics.error("conflicting-formats"_code, "Conflicting output formats")
        .because("-json and -markdown each ask for the whole output.")
        .fix("Give one of them.");
  }
  const std::optional<Version> from = upgrade::read_release(arguments.operands()[1], diagnostics);
  const std::optional<Version> to = upgrade::read_release(arguments.operands()[2], diagnostics);
  if (invocation.failed()) return 1;
  const std::optional<upgrade::SchemaDiff> diff = upgrade::diff_releases(
      invocation.project(), arguments.operands()[0], *from, *to, diagnostics);
  if (!diff) return 1;
  invocation.print_data(arguments.on("json")       ? upgrade::diff_json(*diff)
                        : arguments.on("markdown") ? upgrade::diff_markdown(*diff)
                                                   : upgrade::diff_text(*diff));
  return 0;
}

}  // namespace

Command providers_diff_command() {
  const Flags own{switch_flag("json", "Print JSON."), switch_flag("markdown", "Print Markdown.")};
  return {.summary = "Show how a provider's schema differs between two releases",
          .description =
              "Lists what was removed, renamed, retyped, newly required, deprecated and added, and "
              "the lines of this configuration that each change touches. NAME is a local name or a "
              "source. Changes nothing in the directory.",
          .example = "loam providers diff local 2.2.1 2.5.3",
          .operands = "NAME OLD NEW",
          .min_operands = 3,
          .max_operands = 3,
          .flags = anywhere(combine({own, variable_flags()})),
          .run = run_providers_diff};
}

}  // namespace loam::cli

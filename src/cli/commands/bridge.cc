#include "upgrade/bridge/bridge.h"

#include <fmt/core.h>

#include "base/os/files.h"
#include "cli/command.h"

namespace loam::cli {
namespace {

namespace bridge = upgrade::bridge;

bridge::Options bridge_options(const Invocation& invocation) {
  const Arguments& arguments = invocation.arguments;
  const std::string folder = arguments.operands().empty() ? "." : arguments.operands()[0];
  return {.folder = os::real_path(invocation.path(folder)),
          .directory = invocation.directory,
          .environment = invocation.environment,
          .upstream = arguments.text("upstream"),
          .bridge = arguments.text("bridge"),
          .dry_run = arguments.on("dry-run"),
          .allow_dirty = arguments.on("allow-dirty")};
}

int print_bridge_report(Invocation& invocation, const bridge::Report& report,
                        const std::string& success) {
  const bool failed = invocation.failed();
  if (invocation.arguments.on("json")) {
    invocation.terminal.out(bridge::report_json(report, invocation.take_diagnostics()));
  } else {
    invocation.terminal.out(bridge::report_text(report) + (failed ? "" : "\n" + success + "\n"));
  }
  return failed ? 1 : 0;
}

int run_bridge_check(Invocation& invocation) {
  const bridge::Report report =
      bridge::check(bridge_options(invocation), invocation.cancellation, invocation.diagnostics);
  return print_bridge_report(invocation, report,
                             "The bridge, its SDK and the protocol library fit.");
}

int run_bridge_fix(Invocation& invocation) {
  invocation.winds_down = true;
  const bridge::Options options = bridge_options(invocation);
  const bridge::Report report =
      bridge::fix(options, invocation.cancellation, invocation.diagnostics);
  const std::size_t count = report.files.size();
  std::string success = fmt::format("Would change {} file(s).", count);
  if (!options.dry_run) {
    success = fmt::format(
        "Changed {} file(s). The generators come with the bridge, so regenerate the schema and\n"
        "the SDKs before you commit.",
        count);
  }
  return print_bridge_report(invocation, report, count == 0 ? "There is nothing to fix." : success);
}

Flags bridge_flags() {
  return {
      text_flag("upstream", "[MODULE@]VERSION",
                "Take the upstream provider at this version, or at \"latest\"."),
      text_flag("bridge", "VERSION", "Take this bridge, or with \"latest\" the newest that fits."),
      switch_flag("json", "Print JSON.")};
}

}  // namespace

Command bridge_check_command() {
  return {.summary = "Tell whether a Pulumi bridge's Go modules fit together",
          .description =
              "Reads the go.mod files in and below DIR and their module graph through GOPROXY, "
              "works out which protocol library Go selects, and checks the fork of the plugin SDK, "
              "the replace lines and the pf imports against it. Changes nothing.",
          .example = "loam bridge check -upstream=v1.2.0 pulumi-widget",
          .operands = "[DIR]",
          .max_operands = 1,
          .flags = anywhere(bridge_flags()),
          .run = run_bridge_check};
}

Command bridge_fix_command() {
  const Flags own{switch_flag("dry-run", "Show the changes, and write nothing."),
                  switch_flag("allow-dirty", "Go ahead although Git has uncommitted changes.")};
  return {.summary = "Move a Pulumi bridge, its SDK fork and its pf imports together",
          .description =
              "Finds a bridge whose fork of the plugin SDK fits the protocol library that Go "
              "selects, and rewrites go.mod, go.sum and the imports of pf for it. Changes all of "
              "those files, or none if no bridge fits.",
          .example = "loam bridge fix -upstream=latest pulumi-widget",
          .operands = "[DIR]",
          .max_operands = 1,
          .flags = anywhere(combine({bridge_flags(), own})),
          .run = run_bridge_fix};
}

}  // namespace loam::cli

#include "cli/command.h"
#include "upgrade/diff/releases.h"
#include "upgrade/providers/upgrade.h"

namespace loam::cli {
namespace {

int run_providers_upgrade(Invocation& invocation) {
  const Arguments& arguments = invocation.arguments;
  Diagnostics& diagnostics = invocation.diagnostics;
  const upgrade::UpgradeOptions options{
      .project = invocation.project_options(),
      .operands = arguments.operands(),
      .to = arguments.has("to") ? upgrade::read_release(arguments.text("to"), diagnostics)
                                : std::nullopt,
      .major = arguments.on("major"),
      .dry_run = arguments.on("dry-run"),
      .branch = arguments.on("branch"),
      .allow_dirty = arguments.on("allow-dirty"),
      .plan = arguments.on("plan", true),
      .backend_settings = arguments.all("backend-config"),
      .for_unit = invocation.job != nullptr,
      .color = invocation.view_options().color,
      .print = [&](std::string_view lines) { invocation.terminal.out(lines); }};
  if (invocation.failed()) return 1;
  invocation.winds_down = true;
  if (const auto failed =
          upgrade::upgrade_providers(options, invocation.cancellation, diagnostics)) {
    invocation.flush_diagnostics();
    upgrade::report_failed_step(*failed, diagnostics);
  }
  return 0;
}

}  // namespace

Command providers_upgrade_command() {
  const Flags own{
      text_flag("to", "VERSION", "Take this release of NAME instead of the newest."),
      switch_flag("major", "Allow a new major version."),
      switch_flag("dry-run", "Take every step on the copy, and change nothing."),
      switch_flag("branch", "Commit on a new branch, with a description. Never pushes."),
      switch_flag("allow-dirty", "Go ahead although Git has uncommitted changes."),
      default_on_flag("plan", "Read no state and make no plan."),
      text_flag("backend-config", "SETTING", "As for init, where that has not been run.")};
  return {.summary = "Upgrade providers completely, or change nothing",
          .description =
              "Picks the newest release of NAME, or of every provider, for the root module in each "
              "DIR. On a copy it updates the constraints and lock files, shows how the schemas "
              "differ, regenerates the SDKs, validates and plans. Only if all of that works does "
              "it change the files, all together. It never writes a state.",
          .example = "loam providers upgrade aws -to 6.2.0 -major -branch staging production",
          .operands = "[NAME] [DIR...]",
          .max_operands = Command::any_number,
          .flags = anywhere(combine({own, variable_flags(), input_flags(), parallelism_flags()})),
          .run = run_providers_upgrade};
}

}  // namespace loam::cli

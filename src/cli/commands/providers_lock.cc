#include "cli/command.h"
#include "cli/install_progress.h"
#include "cli/program.h"
#include "project/provider_packages.h"

namespace loam::cli {
namespace {

int run_providers_lock(Invocation& invocation) {
  const Arguments& arguments = invocation.arguments;
  const std::string folder = arguments.text("fs-mirror");
  const std::string url = arguments.text("net-mirror");
  if (!folder.empty() && !url.empty()) {
    invocation.diagnostics.error("two-lock-mirrors"_code, "Invalid installation method options")
        .because("-fs-mirror and -net-mirror each name the only source.")
        .fix("Leave out one of them.");
    return 1;
  }
  project::LockRequest request{.platforms = arguments.all("platform"),
                               .providers = arguments.operands()};
  if (!folder.empty()) request.source = {install::Method::Kind::filesystem_mirror, folder};
  if (!url.empty()) request.source = {install::Method::Kind::network_mirror, url};
  project::Project* project = open_with_program(invocation, invocation.project_options());
  if (project == nullptr) return 1;
  const bool changed = project::lock_providers(*project, request, install_progress(invocation),
                                               invocation.diagnostics);
  if (invocation.failed()) return 1;
  invocation.view().message(
      invocation.styled("\n[bold][green]Success![reset] ") +
      (changed ? "Loam has updated the lock file." : "The lock file needs no changes."));
  return 0;
}

}  // namespace

Command providers_lock_command() {
  const Flags own{text_flag("platform", "OS_ARCH", "A platform to cover; by default this one."),
                  text_flag("fs-mirror", "DIR", "Take the packages from this folder."),
                  text_flag("net-mirror", "URL", "Take the packages from this network mirror.")};
  return {.summary = "Add checksums to the lock file",
          .description =
              "Records the checksums that the packages in each provider's registry, or in a "
              "mirror, have for each platform, without installing them. Locked versions stay. "
              "Name providers to lock only those.",
          .example = "loam providers lock -platform=linux_amd64 -platform=darwin_arm64",
          .operands = "[PROVIDER...]",
          .max_operands = Command::any_number,
          .flags = combine({own, variable_flags(), program_flags()}),
          .run = run_providers_lock};
}

}  // namespace loam::cli

#include "cli/command.h"
#include "cli/install_progress.h"

namespace loam::cli {
namespace {

int run_providers_lock(Invocation& invocation) {
  const Arguments& arguments = invocation.arguments;
  const project::LockRequest request{arguments.text("fs-mirror"), arguments.all("platform"),
                                     arguments.operands()};
  if (request.mirror.empty() || arguments.has("net-mirror")) {
    invocation.diagnostics.error("lock-needs-mirror"_code, "Unsupported provider source")
        .because("Loam reads checksums only from folders, not from registries or network mirrors.")
        .fix("Fill a folder with \"tofu providers mirror DIR\", and give it to -fs-mirror.");
    return 1;
  }
  const bool changed = project::lock_providers(
      invocation.project(), request, install_progress(invocation), invocation.diagnostics);
  if (invocation.failed()) return 1;
  invocation.view().message(
      invocation.styled("\n[bold][green]Success![reset] ") +
      (changed ? "Loam has updated the lock file." : "The lock file needs no changes."));
  return 0;
}

}  // namespace

Command providers_lock_command() {
  const Flags own{text_flag("fs-mirror", "DIR", "The mirror that holds the packages."),
                  text_flag("platform", "OS_ARCH", "A platform to cover; by default this one."),
                  text_flag("net-mirror", "URL", "")};
  return {.summary = "Add checksums to the lock file",
          .description =
              "Records the checksums that the packages in a mirror have for each platform, without "
              "installing them. Locked versions stay. Name providers to lock only those.",
          .example = "loam providers lock -fs-mirror=/opt/providers -platform=darwin_arm64",
          .operands = "[PROVIDER...]",
          .max_operands = Command::any_number,
          .flags = combine({own, variable_flags()}),
          .run = run_providers_lock};
}

}  // namespace loam::cli

#include "cli/state_access.h"

#include <fmt/core.h>

#include "backend/sealed_state.h"
#include "base/strings.h"
#include "cli/shared_flags.h"
#include "state/format.h"

namespace loam::cli {
namespace {

void report_no_state(std::string cause, std::string remedy, Diagnostics& diagnostics) {
  diagnostics.error("no-state"_code, "No state file was found!")
      .because(std::move(cause))
      .fix(std::move(remedy));
}

std::unique_ptr<backend::Session> open_existing_state(Invocation& invocation,
                                                      backend::SessionOptions options) {
  project::Project& project = invocation.project();
  auto session = project.open_state(std::move(options), invocation.diagnostics);
  if (!session || session->has_state()) return session;
  report_no_state(
      fmt::format("Nothing is stored for the workspace {}.", quote(project.workspace())),
      "Run this where the configuration was applied, or name a file with -state.",
      invocation.diagnostics);
  return nullptr;
}

}  // namespace

Flags state_editing_flags() {
  return combine({locking_flags(),
                  state_reading_flags(),
                  {text_flag("backup", "FILE", "Keep the old state here, not in a dated file."),
                   switch_flag("ignore-remote-version", "")},
                  variable_flags()});
}

std::unique_ptr<backend::Session> open_state_to_read(Invocation& invocation) {
  return open_existing_state(invocation, {});
}

std::unique_ptr<backend::Session> open_state_to_edit(Invocation& invocation,
                                                     std::string operation) {
  if (invocation.arguments.on("dry-run")) return open_state_to_read(invocation);
  return open_existing_state(
      invocation,
      {.access = backend::Access::write, .operation = std::move(operation), .dated_backup = true});
}

std::optional<state::State> read_given_state(Invocation& invocation, std::string bytes,
                                             const std::string& name) {
  Diagnostics& diagnostics = invocation.diagnostics;
  const encryption::Encryption* ciphers = invocation.project().encryption(diagnostics);
  if (ciphers == nullptr) return std::nullopt;
  auto opened =
      backend::decrypt_state(ciphers->state.accepting_plain(), std::move(bytes), name, diagnostics);
  if (!opened) return std::nullopt;
  if (!opened->plain.empty()) return state::read_state(std::move(opened->plain), name, diagnostics);
  report_no_state(fmt::format("{} is empty.", name),
                  "Give a state, as \"loam state pull\" prints it.", diagnostics);
  return std::nullopt;
}

std::optional<std::vector<address::Target>> operands_as_targets(Invocation& invocation) {
  std::vector<address::Target> targets;
  for (const std::string& operand : invocation.arguments.operands()) {
    if (auto target = address::parse_target(operand, invocation.diagnostics)) {
      targets.push_back(*std::move(target));
    }
  }
  if (invocation.failed()) return std::nullopt;
  return targets;
}

}  // namespace loam::cli

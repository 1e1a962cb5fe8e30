#include "backend/recovery.h"
#include "cli/command.h"
#include "cli/state_access.h"

namespace loam::cli {
namespace {

std::string salvage_section(std::string heading, const std::vector<address::Instance>& addresses) {
  if (addresses.empty()) return {};
  for (const address::Instance& address : addresses) heading += "\n  " + address.text();
  return heading + "\n\n";
}

bool approve_recovery(Invocation& invocation) {
  if (invocation.arguments.on("auto-approve")) return true;
  if (invocation.can_ask() && invocation.confirm("Do you want to go on, and set the journal aside?",
                                                 "Only 'yes' will be accepted.")) {
    return true;
  }
  invocation.diagnostics.error("recovery-not-approved"_code, "Recovery was not approved")
      .because("The state and the journal are as they were.")
      .fix("Answer \"yes\", or give -auto-approve.");
  return false;
}

int run_recover(Invocation& invocation) {
  Diagnostics& diagnostics = invocation.diagnostics;
  const auto session = invocation.project().open_state(
      {.access = backend::Access::recover, .operation = "recover", .dated_backup = true},
      diagnostics);
  invocation.flush_diagnostics();
  if (!session) return 1;
  if (session->unreplayed() == nullptr) {
    invocation.terminal.out("The state lacks nothing that a journal holds.\n");
    return 0;
  }
  backend::Salvage found = backend::salvage(session->state(), *session->unreplayed());
  const bool discard = invocation.arguments.on("discard");
  invocation.terminal.out(
      "A run that did not finish left a journal, which cannot be replayed onto this state.\n\n" +
      salvage_section(discard ? "Only the journal has these, and they will be forgotten:"
                              : "Only the journal has these, and they will be added to the state:",
                      found.restored) +
      salvage_section(
          "The two disagree on these. The state's version stays; check the real objects:",
          found.disputed));
  if (!approve_recovery(invocation)) return 1;
  if (discard || found.restored.empty()) {
    session->set_journal_aside(diagnostics);
  } else if (!session->commit(std::move(found.state), diagnostics)) {
    return 1;
  }
  invocation.terminal.out("Recovery is complete.\n");
  return 0;
}

}  // namespace

Command recover_command() {
  return {
      .summary = "Store the work of a run that did not finish",
      .description =
          "Replays the journal that a crashed run left, as any command that takes the lock does. "
          "If something else has written the state since, it offers to add the objects that only "
          "the journal has, and sets the journal aside.",
      .example = "loam recover",
      .flags = combine({{switch_flag("auto-approve", "Do not ask first."),
                         switch_flag("discard", "Add nothing from a journal that does not fit.")},
                        input_flags(),
                        state_editing_flags()}),
      .run = run_recover};
}

}  // namespace loam::cli

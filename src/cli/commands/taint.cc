#include <fmt/core.h>

#include "address/target.h"
#include "cli/command.h"
#include "state/edit.h"

namespace loam::cli {
namespace {

int change_taint(Invocation& invocation, bool tainted) {
  Diagnostics& diagnostics = invocation.diagnostics;
  const auto address = address::parse_instance(invocation.arguments.operands()[0], diagnostics);
  if (!address) return 1;
  const auto session = invocation.project().open_state(
      {.access = backend::Access::write, .operation = tainted ? "taint" : "untaint"}, diagnostics);
  if (!session) return 1;
  state::State next = session->state();
  const bool allow_missing = invocation.arguments.on("allow-missing");
  if (state::set_tainted(next, *address, tainted, allow_missing, diagnostics) &&
      session->commit(std::move(next), diagnostics)) {
    invocation.terminal.out(fmt::format("Resource instance {} has been {}.\n", address->text(),
                                        tainted ? "marked as tainted" : "successfully untainted"));
  }
  return 0;
}

Command taint_like_command(Command command) {
  command.operands = "ADDRESS";
  command.min_operands = command.max_operands = 1;
  command.flags =
      combine({{switch_flag("allow-missing", "Succeed even if there is no such instance."),
                switch_flag("ignore-remote-version", "")},
               locking_flags(),
               state_writing_flags(),
               variable_flags()});
  return command;
}

}  // namespace

Command taint_command() {
  return taint_like_command(
      {.summary = "Mark an object to be replaced",
       .description =
           "Marks an instance's object as damaged, so that the next plan replaces it. "
           "\"loam apply -replace=ADDRESS\" does the same without changing the state first.",
       .example = "loam taint 'aws_instance.web[0]'",
       .run = [](Invocation& invocation) { return change_taint(invocation, true); }});
}

Command untaint_command() {
  return taint_like_command(
      {.summary = "Keep an object that is marked to be replaced",
       .description =
           "Removes the mark that \"loam taint\" or a failed creation left on an object.",
       .example = "loam untaint 'aws_instance.web[0]'",
       .run = [](Invocation& invocation) { return change_taint(invocation, false); }});
}

}  // namespace loam::cli

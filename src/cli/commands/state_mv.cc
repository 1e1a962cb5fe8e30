#include <fmt/core.h>

#include "base/strings.h"
#include "cli/command.h"
#include "cli/state_access.h"
#include "state/move.h"

namespace loam::cli {
namespace {

/// The state that `-state-out` names, which is always a local file.
std::optional<backend::Selection> select_move_destination(Invocation& invocation) {
  const Arguments& arguments = invocation.arguments;
  const backend::StateFlags file{.state = arguments.text("state-out"),
                                 .backup = arguments.text("backup-out")};
  return backend::select_saved_backend(invocation.project().site(), "local", "{}",
                                       std::string(backend::default_workspace), file,
                                       invocation.diagnostics);
}

/// Null, with no error, if the objects stay in their state.
std::unique_ptr<backend::Session> open_move_destination(Invocation& invocation) {
  if (invocation.arguments.text("state-out").empty()) return nullptr;
  project::Project& project = invocation.project();
  const backend::Selection* from = project.backend(invocation.diagnostics);
  const auto to = select_move_destination(invocation);
  if (!to || to->backend->storage(to->workspace)->name() ==
                 from->backend->storage(from->workspace)->name()) {
    return nullptr;
  }
  const bool dry_run = invocation.arguments.on("dry-run");
  return backend::Session::open(*to,
                                {.access = dry_run ? backend::Access::read : backend::Access::write,
                                 .operation = "state-mv",
                                 .lock = project.options().lock,
                                 .dated_backup = true},
                                invocation.diagnostics);
}

int run_state_mv(Invocation& invocation) {
  Diagnostics& diagnostics = invocation.diagnostics;
  project::Options options = invocation.project_options();
  options.state.state_out.clear();  // Here it names a second state.
  invocation.open_project(std::move(options));

  const auto targets = operands_as_targets(invocation);
  const auto source = targets ? open_state_to_edit(invocation, "state-mv") : nullptr;
  const auto other = source ? open_move_destination(invocation) : nullptr;
  if (invocation.failed() || !source) return 1;

  state::State from = source->state();
  state::State to = other ? other->state() : state::State();
  const auto moved =
      state::move_objects(from, other ? to : from, (*targets)[0], (*targets)[1], diagnostics);
  if (moved.empty()) return 1;

  const bool dry_run = invocation.arguments.on("dry-run");
  std::string text;
  for (const state::Moved& each : moved) {
    text += fmt::format("{} {} to {}\n", dry_run ? "Would move" : "Move", quote(each.from),
                        quote(each.to));
  }
  if (!dry_run) {
    // The destination first: a failure between the two leaves objects in both states, not in none.
    if (other && !other->commit(std::move(to), diagnostics)) return 1;
    if (!source->commit(std::move(from), diagnostics)) return 1;
    text += fmt::format("Successfully moved {} object(s).\n", moved.size());
  }
  invocation.terminal.out(text);
  return 0;
}

}  // namespace

Command state_mv_command() {
  return {.summary = "Give an instance, resource or module another address",
          .description =
              "Moves what the state has at SOURCE to DESTINATION, which must be free and "
              "of the same kind and type. Stored dependencies follow the new name.",
          .example = "loam state mv aws_instance.web module.app.aws_instance.web",
          .operands = "SOURCE DESTINATION",
          .min_operands = 2,
          .max_operands = 2,
          .flags = combine({{switch_flag("dry-run", "Only show what would be moved."),
                             text_flag("state-out", "FILE", "Move into this other state file."),
                             text_flag("backup-out", "FILE", "Keep that file's old state here.")},
                            state_editing_flags()}),
          .run = run_state_mv};
}

}  // namespace loam::cli

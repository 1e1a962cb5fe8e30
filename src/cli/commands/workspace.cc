#include <fmt/core.h>

#include "backend/workspaces.h"
#include "base/file.h"
#include "base/strings.h"
#include "cli/command.h"
#include "cli/state_access.h"

namespace loam::cli {
namespace {

void announce_workspace(Invocation& invocation, std::string_view what, const std::string& name,
                        char end) {
  // A valid name holds no colour tags.
  invocation.terminal.out(
      invocation.styled(fmt::format("[green]{} workspace {}{}", what, quote(name), end)) + '\n');
}

int run_workspace_show(Invocation& invocation) {
  const std::string name = invocation.project().workspace();
  if (backend::check_workspace_name(name, invocation.diagnostics))
    invocation.terminal.out(name + '\n');
  return 0;
}

int run_workspace_list(Invocation& invocation) {
  const backend::Selection* selection = invocation.project().backend(invocation.diagnostics);
  if (selection == nullptr) return 1;
  std::string text;
  for (const std::string& name : selection->backend->workspaces()) {
    text += fmt::format("{} {}\n", name == selection->workspace ? '*' : ' ', name);
  }
  invocation.print_data(text + '\n');
  if (!invocation.environment.get("TF_WORKSPACE").empty()) {
    invocation.terminal.err("The workspace in use is chosen by TF_WORKSPACE.\n");
  }
  return 0;
}

int add_workspace(Invocation& invocation, const state::State* initial) {
  project::Project& project = invocation.project();
  const backend::Selection* selection = project.backend(invocation.diagnostics);
  const std::string& name = invocation.arguments.operands()[0];
  if (selection != nullptr &&
      backend::create_workspace(project.site(), *selection, name, initial, project.options().lock,
                                invocation.diagnostics)) {
    announce_workspace(invocation, "Created and switched to", name, '!');
  }
  return 0;
}

int run_workspace_new(Invocation& invocation) {
  const std::string file = invocation.arguments.text("state");
  if (file.empty()) return add_workspace(invocation, nullptr);
  project::Options options = invocation.project_options();
  options.state = {};  // Here `-state` names what to copy.
  invocation.open_project(std::move(options));
  const auto initial = read_given_state(invocation, read_file(invocation.path(file)), file);
  return initial ? add_workspace(invocation, &*initial) : 1;
}

int run_workspace_select(Invocation& invocation) {
  project::Project& project = invocation.project();
  const backend::Selection* selection = project.backend(invocation.diagnostics);
  if (selection == nullptr) return 1;
  const std::string& name = invocation.arguments.operands()[0];
  if (invocation.arguments.on("or-create") && !backend::has_workspace(*selection, name)) {
    return add_workspace(invocation, nullptr);
  }
  if (backend::select_workspace(project.site(), *selection, name, invocation.diagnostics) &&
      name != selection->workspace) {
    announce_workspace(invocation, "Switched to", name, '.');
  }
  return 0;
}

int run_workspace_delete(Invocation& invocation) {
  project::Project& project = invocation.project();
  const backend::Selection* selection = project.backend(invocation.diagnostics);
  const std::string& name = invocation.arguments.operands()[0];
  if (selection != nullptr &&
      backend::delete_workspace(*selection, name, invocation.arguments.on("force"),
                                project.options().lock, invocation.diagnostics)) {
    announce_workspace(invocation, "Deleted", name, '!');
  }
  return 0;
}

Command with_workspace_operand(Command command) {
  command.operands = "NAME";
  command.min_operands = command.max_operands = 1;
  command.flags = combine({command.flags, variable_flags()});
  return command;
}

}  // namespace

Command workspace_show_command() {
  return {.summary = "Print the name of the workspace in use",
          .description = "Prints the workspace that TF_WORKSPACE names, or else the selected one.",
          .example = "loam workspace show",
          .flags = variable_flags(),
          .run = run_workspace_show};
}

Command workspace_list_command() {
  return {.summary = "List the workspaces",
          .description = "Lists the backend's workspaces, with a star before the one in use.",
          .example = "loam workspace list",
          .flags = variable_flags(),
          .run = run_workspace_list};
}

Command workspace_new_command() {
  return with_workspace_operand(
      {.summary = "Create a workspace and select it",
       .description = "Creates a workspace, which has a state of its own, and selects it.",
       .example = "loam workspace new staging",
       .flags = combine(
           {{text_flag("state", "FILE", "Start with a copy of this state.")}, locking_flags()}),
       .run = run_workspace_new});
}

Command workspace_select_command() {
  return with_workspace_operand(
      {.summary = "Select a workspace",
       .description = "Makes later commands in this folder use the workspace NAME.",
       .example = "loam workspace select -or-create staging",
       .flags = {switch_flag("or-create", "Create the workspace if it does not exist.")},
       .run = run_workspace_select});
}

Command workspace_delete_command() {
  return with_workspace_operand(
      {.summary = "Delete a workspace",
       .description = "Deletes a workspace that is not in use and whose state tracks no objects.",
       .example = "loam workspace delete staging",
       .flags = combine(
           {{switch_flag("force", "Delete it even if that forgets objects.")}, locking_flags()}),
       .run = run_workspace_delete});
}

}  // namespace loam::cli

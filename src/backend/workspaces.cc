#include "backend/workspaces.h"

#include <fmt/core.h>

#include <algorithm>

#include "backend/paths.h"
#include "base/file.h"
#include "base/strings.h"
#include "state/edit.h"
#include "state/format.h"

namespace loam::backend {
namespace {

bool check_not_overridden(const Site& site, const std::string& wanted, Diagnostics& diagnostics) {
  const std::string forced = site.environment.get("TF_WORKSPACE");
  if (forced.empty() || forced == wanted) return true;
  diagnostics.error("workspace-overridden"_code, "The workspace is chosen by TF_WORKSPACE")
      .because(fmt::format("That variable is set to {}, and overrides any choice.", quote(forced)))
      .fix("Change the variable, or unset it and run the command again.");
  return false;
}

bool check_workspace_exists(const Selection& selection, const std::string& name,
                            Diagnostics& diagnostics) {
  if (!check_workspace_name(name, diagnostics)) return false;
  if (has_workspace(selection, name)) return true;
  if (selection.backend->hides_workspaces()) {
    diagnostics.error("backend-workspaces-hidden"_code, "The workspaces cannot be listed")
        .because(fmt::format("The backend denies the list, so Loam cannot tell whether {} exists.",
                             quote(name)))
        .fix("Get the right to list them, or choose the workspace with TF_WORKSPACE.");
    return false;
  }
  diagnostics
      .error("workspace-missing"_code, fmt::format("Workspace {} doesn't exist.", quote(name)))
      .because("The backend has no workspace of that name.")
      .fix(did_you_mean(
          name, selection.backend->workspaces(),
          "\"loam workspace list\" shows those it has; \"loam workspace new\" adds one."));
  return false;
}

/// One on each line.
std::string tracked_objects(const state::State& state) {
  std::string list;
  for (const address::Instance& address : state::find_instances(state, {})) {
    if (address.resource.mode == address::Mode::managed) list += "\n  - " + address.text();
  }
  return list;
}

}  // namespace

bool has_workspace(const Selection& selection, const std::string& name) {
  const std::vector<std::string> names = selection.backend->workspaces();
  return std::find(names.begin(), names.end(), name) != names.end();
}

bool create_workspace(const Site& site, Selection selection, const std::string& name,
                      const state::State* initial, const LockOptions& lock,
                      Diagnostics& diagnostics) {
  if (!check_workspace_name(name, diagnostics)) return false;
  selection.workspace = name;
  if (!check_not_overridden(site, name, diagnostics) ||
      !check_workspace_fits(selection, diagnostics))
    return false;
  const auto refuse_existing = [&] {
    diagnostics
        .error("workspace-exists"_code, fmt::format("Workspace {} already exists", quote(name)))
        .because("Nothing was changed.")
        .fix(fmt::format("To use it, run \"loam workspace select {}\".", name));
    return false;
  };
  if (has_workspace(selection, name)) return refuse_existing();
  selection.backend->create_workspace(name);
  if (initial != nullptr || !has_workspace(selection, name)) {
    const auto session =
        Session::open(selection, {Access::write, "workspace-new", lock}, diagnostics);
    if (!session) return false;
    // The list may have hidden it, or another run may have made it since.
    if (initial != nullptr && !session->state().empty()) return refuse_existing();
    if (!session->commit(initial != nullptr ? *initial : session->state(), diagnostics))
      return false;
  }
  record_workspace(site, name);
  return true;
}

bool select_workspace(const Site& site, const Selection& selection, const std::string& name,
                      Diagnostics& diagnostics) {
  // Even the same name is refused, as the choice would seem to hold and then not.
  if (!check_not_overridden(site, "", diagnostics)) return false;
  if (!check_workspace_exists(selection, name, diagnostics)) return false;
  record_workspace(site, name);
  return true;
}

bool delete_workspace(Selection selection, const std::string& name, bool force,
                      const LockOptions& lock, Diagnostics& diagnostics) {
  const auto refuse_protected = [&](std::string_view why, std::string remedy) {
    diagnostics.error("workspace-protected"_code, "This workspace cannot be deleted")
        .because(fmt::format("{} is {}.", quote(name), why))
        .fix(std::move(remedy));
    return false;
  };
  if (!check_workspace_exists(selection, name, diagnostics)) return false;
  if (name == selection.workspace) {
    return refuse_protected("the workspace in use", "Select another one first.");
  }
  selection.workspace = name;
  auto session = Session::open(selection, {Access::write, "workspace-delete", lock}, diagnostics);
  if (!session) return false;

  const std::string tracked = tracked_objects(session->state());
  if (!tracked.empty() && !force) {
    diagnostics.error("workspace-not-empty"_code, "Workspace is not empty")
        .because(fmt::format("The state of {} tracks these objects:{}", quote(name), tracked))
        .fix("Destroy them first. With -force they are forgotten, and go on existing.");
    return false;
  }
  if (name == default_workspace) {
    return refuse_protected("the one that every backend has", "Destroy its objects to empty it.");
  }
  if (!tracked.empty()) {
    const std::string backup = dated_path(
        fmt::format("{}/{}.tfstate", make_private_folder(selection.directory), name), "backup");
    replace_file(backup, selection.cipher.seal(state::write_state(session->state())), 0600,
                 Durability::synced);
    diagnostics.warning("workspace-objects-forgotten"_code, "The workspace was not empty")
        .because(fmt::format("These objects may still exist, and nothing tracks them:{}", tracked))
        .fix(fmt::format("Its state is kept as {}.", backup));
  }
  if (!selection.backend->deletes_under_lock()) session.reset();
  selection.backend->delete_workspace(name);
  return true;
}

}  // namespace loam::backend

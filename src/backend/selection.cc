#include "backend/selection.h"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <stdexcept>

#include "backend/init_record.h"
#include "backend/notices.h"
#include "backend/sealed_state.h"
#include "backend/supervisor.h"
#include "base/file.h"
#include "base/strings.h"
#include "base/text_input.h"
#include "state/format.h"

namespace loam::backend {
namespace {

std::nullopt_t demand_init(char punctuation, std::string cause, Diagnostics& diagnostics) {
  // OpenTofu has this summary with a comma and with a colon.
  diagnostics
      .error("backend-needs-init"_code,
             fmt::format("Backend initialization required{} please run \"loam init\"", punctuation))
      .because(std::move(cause))
      .fix(
          "Run \"loam init\". Where there was a backend before, add -migrate-state to take the "
          "states along, or -reconfigure to leave them.");
  return std::nullopt;
}

std::optional<Settings> initialized_settings(const Site& site, const Declaration* declared,
                                             Diagnostics& diagnostics) {
  const auto record = read_init_record(site, diagnostics);
  if (!record) return std::nullopt;
  if (declared == nullptr) {
    if (record->type.empty()) return default_settings();
    return demand_init(',',
                       fmt::format("The {} backend is no longer declared.", quote(record->type)),
                       diagnostics);
  }
  auto block = read_declaration(*declared, "Invalid backend type", diagnostics);
  if (!block) return std::nullopt;
  if (record->type.empty()) {
    return demand_init(',', fmt::format("The {} backend is new here.", quote(block->type)),
                       diagnostics);
  }
  if (record->type == block->type) {
    auto saved = settings_from_json(record->type, record->settings, diagnostics);
    if (!saved) return saved;
    saved->places = block->places;
    if (record->hash == block->hash() || saved->same_as(*block)) return saved;
  }
  return demand_init(':', "The backend block has changed since the last init.", diagnostics);
}

}  // namespace

std::optional<Selection> select_backend(const Site& site, const Declaration* declared,
                                        const StateFlags& flags, Diagnostics& diagnostics) {
  const auto settings = initialized_settings(site, declared, diagnostics);
  if (!settings) return std::nullopt;
  return open_backend(site, *settings, current_workspace(site), flags, diagnostics);
}

std::optional<Selection> select_saved_backend(const Site& site, const std::string& type,
                                              const std::string& settings,
                                              const std::string& workspace, const StateFlags& flags,
                                              Diagnostics& diagnostics) {
  const auto saved = settings_from_json(type, settings, diagnostics);
  return saved ? open_backend(site, *saved, workspace, flags, diagnostics) : std::nullopt;
}

std::optional<state::State> read_remote_state(const Site& site, const std::string& type,
                                              const Value& settings, const std::string& workspace,
                                              Diagnostics& diagnostics) {
  const auto given = settings_from_value(type, settings, diagnostics);
  if (!given) return std::nullopt;
  Site elsewhere = site;  // It is another root module's state, which no worker keeps for this one.
  elsewhere.environment.variables.erase(run_variable::url);
  const auto selection =
      open_backend(elsewhere, *given,
                   workspace.empty() ? std::string(default_workspace) : workspace, {}, diagnostics);
  if (!selection || !check_workspace_fits(*selection, diagnostics)) return std::nullopt;
  const auto storage = selection->backend->storage(selection->workspace);
  try {
    std::string bytes = storage->read();
    if (bytes.empty()) return std::nullopt;
    auto opened = decrypt_state(site.cipher, std::move(bytes), storage->name(), diagnostics);
    if (!opened) return std::nullopt;
    return state::read_state(std::move(opened->plain), storage->name(), diagnostics);
  } catch (const std::runtime_error& error) {
    diagnostics.error("remote-state-unreadable"_code, "Error loading state")
        .because(failure_sentence(error))
        .fix("Check the settings in the config argument, and the credentials.");
    return std::nullopt;
  }
}

bool check_workspace_fits(const Selection& selection, Diagnostics& diagnostics) {
  const Workspaces capacity = selection.backend->capacity();
  if (capacity == Workspaces::only_named && selection.workspace == default_workspace) {
    diagnostics.error("workspace-unsupported"_code, "Default workspace not supported")
        .because(fmt::format("With these settings the {} backend has only named workspaces.",
                             quote(selection.type)))
        .fix(R"(Choose one with "loam workspace select", or make one with "loam workspace new".)");
    return false;
  }
  if (capacity != Workspaces::only_one) return true;
  const std::string only = selection.backend->workspaces().front();
  if (only == selection.workspace) return true;
  diagnostics.error("workspace-unsupported"_code, "Workspaces not supported")
      .because(fmt::format("This {} backend holds only the workspace {}, and not {}.",
                           quote(selection.type), only, quote(selection.workspace)))
      .fix("Use that one, and give each further state a backend configuration of its own.");
  return false;
}

bool check_runs_locally(const Selection& selection, Diagnostics& diagnostics) {
  try {
    if (!selection.backend->runs_remotely(selection.workspace)) return true;
    diagnostics.error("backend-remote-execution"_code, "Remote execution is not supported")
        .because(fmt::format("The workspace {} is set to run on its server, with the variables and "
                             "policies kept there. Loam runs only on this machine.",
                             selection.backend->storage(selection.workspace)->name()))
        .fix(
            "Set its execution mode to local. To run here once without those variables and "
            "policies, set TF_FORCE_LOCAL_BACKEND=1.");
  } catch (const std::runtime_error& error) {
    report_unreadable_state(error, diagnostics);
  }
  return false;
}

std::string current_workspace(const Site& site) {
  if (std::string name = site.environment.get("TF_WORKSPACE"); !name.empty()) return name;
  const std::string bytes = read_file_if_present(site.data_directory + "/environment").value_or("");
  const auto text = decode_text(bytes);
  const std::string_view name = trim(text ? *text : bytes);
  return std::string(name.empty() ? default_workspace : name);
}

void record_workspace(const Site& site, const std::string& name) {
  create_directories(site.data_directory);
  replace_file(site.data_directory + "/environment", name);
}

bool check_workspace_name(const std::string& name, Diagnostics& diagnostics) {
  const auto allowed = [](unsigned char c) {
    return (c < 0x80 && std::isalnum(c) != 0) ||
           std::string_view("-_.~$&+=:@").find(static_cast<char>(c)) != std::string_view::npos;
  };
  if (!name.empty() && name != "." && name != ".." &&
      std::all_of(name.begin(), name.end(), allowed)) {
    return true;
  }
  diagnostics.error("workspace-bad-name"_code, "Invalid workspace name")
      .because(fmt::format("{} cannot be part of a URL or path as it is.", quote(name)))
      .fix("Use letters, digits, dashes and underscores.");
  return false;
}

}  // namespace loam::backend

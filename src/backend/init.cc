#include "backend/init.h"

#include <fmt/core.h>

#include <algorithm>
#include <stdexcept>

#include "backend/init_record.h"
#include "backend/migration.h"
#include "backend/notices.h"
#include "base/strings.h"

namespace loam::backend {
namespace {

class Initializer {
 public:
  Initializer(const Site& site, const InitOptions& options, Diagnostics& diagnostics)
      : site_(site),
        options_(options),
        diagnostics_(diagnostics),
        start_(current_workspace(site)) {}

  std::optional<Selection> run(const Declaration* declared) {
    if (options_.reconfigure && may_migrate()) {
      diagnostics_.error("backend-conflicting-options"_code, "Invalid init options")
          .because(
              "-reconfigure leaves the states behind; -migrate-state and -force-copy take "
              "them along.")
          .fix("Choose one.");
      return std::nullopt;
    }
    const auto record = options_.reconfigure ? InitRecord() : read_init_record(site_, diagnostics_);
    if (!record) return std::nullopt;
    auto selection = declared == nullptr ? without_block(*record) : with_block(*record, *declared);
    if (selection && selection->workspace != start_) {
      record_workspace(site_, selection->workspace);
      options_.tell(fmt::format("Switched to the workspace {}.", quote(selection->workspace)));
    }
    return selection;
  }

 private:
  [[nodiscard]] bool may_migrate() const { return options_.migrate_state || options_.force_copy; }

  std::optional<Selection> open(const Settings& settings) {
    return open_backend(site_, settings, start_, {}, diagnostics_);
  }

  std::optional<Selection> without_block(const InitRecord& record) {
    if (!options_.settings.empty()) {
      diagnostics_.warning("backend-block-missing"_code, "Missing backend configuration")
          .because("-backend-config has no effect, as the configuration has no backend block.")
          .fix("Add one, such as backend \"local\" {}, to the terraform block.");
    }
    const bool leaves = !record.type.empty();
    if (leaves && !check_may_leave()) return std::nullopt;
    auto selection = open(default_settings());
    if (!selection || (leaves && !migrate(record, *selection))) return std::nullopt;
    if (leaves || options_.reconfigure) write_init_record(site_, {});
    if (leaves)
      options_.tell(fmt::format("Successfully unset the backend {}.", quote(record.type)));
    return selection;
  }

  std::optional<Selection> with_block(const InitRecord& record, const Declaration& declared) {
    const auto block = read_declaration(declared, "Unsupported backend type", diagnostics_);
    if (!block) return std::nullopt;
    auto wanted = override_settings(*block, site_, declared, options_.settings, diagnostics_);
    if (!wanted) return std::nullopt;

    bool changed = true;
    if (record.type == block->type) {
      const auto saved = settings_from_json(record.type, record.settings, diagnostics_);
      if (!saved) return std::nullopt;
      if (record.hash == block->hash() && options_.settings.empty()) wanted->values = saved->values;
      changed = !saved->same_as(*wanted);
    }
    if (changed && !record.type.empty() && !check_may_leave()) return std::nullopt;
    if (options_.ask) ask_for_required_settings(*wanted, options_.ask);
    auto selection = open(*wanted);
    if (!selection) return std::nullopt;
    if (selection->backend->capacity() == Workspaces::only_one) {
      selection->backend->create_workspace(selection->backend->workspaces().front());
    }
    if ((changed && !migrate(record, *selection)) || !settle_workspace(*selection))
      return std::nullopt;
    // Settings that do not work are not recorded, or mending them would count as a change.
    if (changed) std::ignore = selection->backend->storage(selection->workspace)->read();
    if (changed || record.hash != block->hash()) {
      write_init_record(site_, {wanted->type, wanted->json(), block->hash()});
    }
    if (changed)
      options_.tell(fmt::format("Successfully configured the backend {}!", quote(block->type)));
    return selection;
  }

  bool check_may_leave() {
    if (may_migrate()) return true;
    diagnostics_.error("backend-changed"_code, "Backend configuration changed")
        .because("The backend differs from the one of the last init, which may hold states.")
        .fix(
            "Run \"loam init -migrate-state\" to take the states along, or \"loam init "
            "-reconfigure\" to leave them.");
    return false;
  }

  bool migrate(const InitRecord& record, Selection& to) {
    const bool implied = record.type.empty();
    const auto old = implied ? default_settings()
                             : settings_from_json(record.type, record.settings, diagnostics_);
    const auto from = old ? open(*old) : std::nullopt;
    if (!from || !migrate_states(*from, to, implied, options_, diagnostics_)) return false;
    if (is_forced()) to.workspace = start_;
    return true;
  }

  [[nodiscard]] bool is_forced() const { return !site_.environment.get("TF_WORKSPACE").empty(); }

  /// Sees to it that the selected workspace is one that the backend has.
  bool settle_workspace(Selection& selection) {
    Backend& backend = *selection.backend;
    const bool named = backend.capacity() == Workspaces::only_named;
    const bool any = backend.capacity() == Workspaces::any;
    if (any && (is_forced() || selection.workspace == default_workspace)) return true;
    if (is_forced()) {
      if (!check_workspace_fits(selection, diagnostics_)) return false;
      backend.create_workspace(selection.workspace);
      return true;
    }
    const std::vector<std::string> names = backend.workspaces();
    const auto exists = [&](const auto& name) {
      return std::ranges::find(names, name) != names.end();
    };
    if (exists(selection.workspace) || backend.hides_workspaces()) return true;
    const std::string offer = names.empty() ? "The backend has none yet."
                                            : fmt::format("The backend has {}.", join(names, ", "));
    std::string chosen = names.size() == 1 ? names.front() : "";
    if (chosen.empty() && options_.ask)
      chosen = options_.ask("Which workspace should be used?", offer);
    if (!exists(chosen) && !(named && names.empty() && !chosen.empty())) {
      diagnostics_
          .error("backend-workspace-missing"_code,
                 fmt::format("Currently selected workspace {} does not exist",
                             quote(selection.workspace)))
          .because(offer)
          .fix("Run init with TF_WORKSPACE set to the one to use; a new name makes a new one.");
      return false;
    }
    selection.workspace = chosen;
    if (!check_workspace_name(chosen, diagnostics_) ||
        !check_workspace_fits(selection, diagnostics_)) {
      return false;
    }
    if (!exists(chosen)) backend.create_workspace(chosen);
    return true;
  }

  const Site& site_;
  const InitOptions& options_;
  Diagnostics& diagnostics_;
  const std::string start_;  // The workspace that was selected before.
};

}  // namespace

std::optional<Selection> initialize(const Site& site, const Declaration* declared,
                                    const InitOptions& options, Diagnostics& diagnostics) {
  try {
    return Initializer(site, options, diagnostics).run(declared);
  } catch (const std::runtime_error& error) {
    diagnostics.error("backend-unusable"_code, "Error initializing the backend")
        .because(failure_sentence(error))
        .fix("Check the backend's settings and credentials, and run init again.");
    return std::nullopt;
  }
}

}  // namespace loam::backend

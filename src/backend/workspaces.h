#pragma once

#include <string>

#include "backend/session.h"

// The workspace commands. Each gives false after adding an error.
namespace loam::backend {

/// Creates the workspace, with `initial` as its state unless that is null, and selects it.
bool create_workspace(const Site& site, Selection selection, const std::string& name,
                      const state::State* initial, const LockOptions& lock,
                      Diagnostics& diagnostics);

[[nodiscard]] bool has_workspace(const Selection& selection, const std::string& name);

bool select_workspace(const Site& site, const Selection& selection, const std::string& name,
                      Diagnostics& diagnostics);

/// Without `force`, only if its state tracks no objects. With it, keeps a backup of those it does.
bool delete_workspace(Selection selection, const std::string& name, bool force,
                      const LockOptions& lock, Diagnostics& diagnostics);

}  // namespace loam::backend

#include "backend/old_format.h"

#include <fmt/core.h>

#include <utility>

#include "backend/paths.h"
#include "backend/sealed_state.h"
#include "base/file.h"
#include "state/legacy.h"

namespace loam::backend {

void OldFormat::note(const state::State& stored) {
  if (state::is_from_old_engine(stored)) engine_ = stored.written_by;
}

void OldFormat::keep_copy(Storage& storage, const Selection& selection) {
  if (engine_.empty() || !copy_.empty()) return;
  const std::string& directory = selection.directory;
  std::string prefix = storage.files().state;
  if (prefix.empty()) prefix = make_private_folder(directory) + "/state";
  const std::string path = dated_path(prefix, "pre-upgrade.backup");
  replace_file(path, seal_if_plain(selection.cipher, storage.read()), 0600, Durability::synced);
  copy_ = path.starts_with(directory + "/") ? path.substr(directory.size() + 1) : path;
}

void OldFormat::report(Diagnostics& diagnostics) {
  if (engine_.empty()) return;
  diagnostics.warning("state-upgraded"_code, "The state was upgraded")
      .because(fmt::format("This is one-way: Terraform {} cannot read it any more. The state as "
                           "it was is kept in {}.",
                           std::exchange(engine_, {}), copy_))
      .fix("Delete that backup when you no longer need a way back; it may hold secrets.");
}

void announce_old_format(const state::State& stored, Diagnostics& diagnostics) {
  if (!state::is_from_old_engine(stored)) return;
  diagnostics.warning("state-from-old-engine"_code, "The state is from an old Terraform")
      .because(fmt::format("An apply stores it in today's format, after keeping a backup. That "
                           "is one-way: Terraform {} cannot read the result.",
                           stored.written_by))
      .fix("Before you apply, see that nobody still runs that version here.");
}

}  // namespace loam::backend

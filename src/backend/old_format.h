#pragma once

#include <string>

#include "backend/backend.h"
#include "backend/selection.h"
#include "base/diagnostic.h"
#include "state/state.h"

namespace loam::backend {

/// The first write of a state from Terraform 0.13 or earlier cannot be undone by that engine, so
/// a copy is kept that no later run replaces.
class OldFormat {
 public:
  /// `stored` is what the storage holds.
  void note(const state::State& stored);
  /// Call it before each write; it acts once. The copy is encrypted if the state will be. Throws.
  void keep_copy(Storage& storage, const Selection& selection);
  /// Call it after each write.
  void report(Diagnostics& diagnostics);

 private:
  std::string engine_;  // Its version; empty unless the stored state is old.
  std::string copy_;
};

/// For a plan or an apply, before anything is approved. Does nothing for a newer state.
void announce_old_format(const state::State& stored, Diagnostics& diagnostics);

}  // namespace loam::backend

#pragma once

#include <vector>

#include "backend/journal_format.h"

namespace loam::backend {

/// What can be saved from a journal whose state was written by something else since.
struct Salvage {
  state::State state;                       // The stored state with `restored` added.
  std::vector<address::Instance> restored;  // The run recorded them; the stored state lacks them.
  std::vector<address::Instance> disputed;  // The two disagree; the stored state's version stays.
};

/// Only adds, and only what the run itself changed: anything else may have been removed on purpose.
[[nodiscard]] Salvage salvage(const state::State& stored, const Replay& journal);

}  // namespace loam::backend

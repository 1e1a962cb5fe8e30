#pragma once

#include <optional>

#include "upgrade/bridge/diagnosis.h"

namespace loam::upgrade::bridge {

struct Repair {
  Repository draft;
  go::ModuleId bridge;
};

/// Tries the bridge in use with its own fork, and then each later one from the newest down, unless
/// `options` name one. `Depth::thorough` also settles the draft. Nothing after an error.
[[nodiscard]] std::optional<Repair> find_repair(const Repository& repository,
                                                const go::ModuleId& in_use, const Options& options,
                                                go::Library& library, Depth depth,
                                                Diagnostics& diagnostics);

}  // namespace loam::upgrade::bridge

#pragma once

#include <string>

#include "upgrade/bridge/repository.h"

// Changes to a draft of the repository. All throw `go::ModuleError`.
namespace loam::upgrade::bridge {

/// Raises the upstream provider as `options` ask, if they do. False after an error.
[[nodiscard]] bool move_upstream(Repository& draft, const Options& options, go::Library& library,
                                 Diagnostics& diagnostics);

/// Sets the bridge and, in every file that has or needs one, the replace line that goes with it.
void move_bridge(Repository& draft, const go::ModuleId& bridge, go::Library& library);
/// Drops `pf` for the bridge's own packages if it has them, and else raises it as far as it may go.
void move_pf(Repository& draft, const go::ModuleId& bridge, go::Library& library);

/// Does what `go get` does after a change: raises the listed requirements to those selected, lists
/// the modules that now provide packages, and raises the `go` lines.
void settle(Repository& draft, go::Library& library);

}  // namespace loam::upgrade::bridge

#pragma once

#include <vector>

#include "upgrade/bridge/repository.h"
#include "upgrade/landing/landing.h"

namespace loam::upgrade::bridge {

struct Changes {
  FileChanges files;
  std::vector<Report::File> described;
};

/// The go.mod, go.work, go.sum and Go files that a settled draft changes. Throws `go::ModuleError`.
[[nodiscard]] Changes changes_between(const Repository& before, const Repository& after,
                                      const Options& options, go::Library& library,
                                      Diagnostics& diagnostics);

}  // namespace loam::upgrade::bridge

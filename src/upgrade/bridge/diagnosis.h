#pragma once

#include <cstdint>
#include <vector>

#include "upgrade/bridge/repository.h"

namespace loam::upgrade::bridge {

enum class Depth : std::uint8_t {
  trial,      // Stops at an SDK that does not fit, before it fetches a bridge.
  thorough,   // Follows the imports through every module.
  explained,  // Also looks at later releases, to say what would break next.
};

struct Diagnosis {
  std::vector<Selection> selections;
  Diagnostics findings;
  go::ModuleId bridge;  // The newest that a build selects.
};

/// Throws `go::ModuleError`.
[[nodiscard]] Diagnosis diagnose(const Repository& repository, go::Library& library, Depth depth);

}  // namespace loam::upgrade::bridge

#pragma once

#include "engine/analysis/program.h"

namespace loam::engine {

/// The innermost `removed` block that covers a resource, and where it stands; nulls if none does.
struct Removal {
  const Site* site = nullptr;
  const config::Removed* block = nullptr;
};
[[nodiscard]] Removal find_removal(const Program& program, const address::ConfigResource& address);

/// A `removed` block may not name what is still declared.
void check_removals(const Program& program, Diagnostics& diagnostics);

}  // namespace loam::engine

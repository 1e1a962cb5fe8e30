#pragma once

#include <optional>
#include <string>
#include <vector>

#include "upgrade/providers/upgrade.h"

namespace loam::upgrade {

struct Operands {
  std::string provider;                  // Empty for all.
  std::vector<std::string> directories;  // With no links in them, and each once.
};

/// The first is a provider's name unless it is a folder; if it is both, the lock files decide.
/// Also checks that the options go together. Nothing after an error.
[[nodiscard]] std::optional<Operands> read_operands(const UpgradeOptions& options,
                                                    Diagnostics& diagnostics);

}  // namespace loam::upgrade

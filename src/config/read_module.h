#pragma once

#include <memory>
#include <string>

#include "config/files.h"

namespace loam::config {

/// Reads one folder. Never null. Provider sources that name no host have an empty one, and the
/// blocks that use providers have no addresses yet: see `bind_providers`.
[[nodiscard]] std::shared_ptr<Module> read_module(const Files& files, const std::string& directory,
                                                  Diagnostics& diagnostics);

}  // namespace loam::config

#pragma once

#include <optional>
#include <string>

#include "backend/session.h"

namespace loam::backend {

/// Tries until the timeout. Gives the lock's id, or nothing after an error that names the holder.
[[nodiscard]] std::optional<std::string> acquire_lock(Storage& storage,
                                                      const std::string& operation,
                                                      const LockOptions& options,
                                                      Diagnostics& diagnostics);

}  // namespace loam::backend

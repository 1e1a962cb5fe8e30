#pragma once

#include <memory>
#include <string>

#include "backend/backend.h"

namespace loam::backend {

/// The settings of `backend "local"`; an empty one takes its default.
struct LocalSettings {
  std::string path;
  std::string workspace_dir;
};

/// States in files. Relative paths start at `directory`.
[[nodiscard]] std::shared_ptr<Backend> make_local_backend(std::string directory,
                                                          LocalSettings settings, StateFlags flags);

}  // namespace loam::backend

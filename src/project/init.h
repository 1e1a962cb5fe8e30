#pragma once

#include <functional>
#include <string>
#include <vector>

#include "backend/init.h"
#include "install/installer.h"
#include "project/project.h"

// Prepares a directory for the other commands. Each function needs a project that has not loaded
// its module tree yet, and leaves it fit for nothing else.
namespace loam::project {

/// Hears what is done, a line at a time. The first two must be set.
struct Progress {
  std::function<void(const std::string&)> heading;
  std::function<void(const std::string&)> line;
  std::function<void(const install::Transfer&)> transfer;  // From several threads.
};

struct InitOptions {
  std::string from_module;  // A folder to copy first.
  bool with_backend = true;
  backend::InitOptions backend;  // Its `lock` and `report` are filled in.
  bool with_modules = true;
  bool upgrade = false;
  bool readonly_lock_file = false;
  std::vector<std::string> plugin_directories;
  bool fix = false;            // Writes the sources of providers into the modules that lack them.
  bool even_if_empty = false;  // A program has yet to write the configuration.
};

/// Sets up the backend, the modules and the providers, and writes the lock file.
void initialize(Project& project, InitOptions options, const Progress& progress,
                Diagnostics& diagnostics);

/// Only the modules. Null after an error. `state` may be null.
const config::Config* install_modules(Project& project, bool upgrade, const state::State* state,
                                      const Progress& progress, Diagnostics& diagnostics);

}  // namespace loam::project

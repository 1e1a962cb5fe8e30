#pragma once

#include <string>

#include "config/config.h"
#include "upgrade/diff/schema_diff.h"

namespace loam::upgrade {

/// Gives each change the lines that it touches, in the whole module tree: those that set or read
/// what changed, and the blocks that lack what is now required. `directory` is the root module's.
void find_places(SchemaDiff& diff, const config::Config& root, const std::string& directory);

}  // namespace loam::upgrade

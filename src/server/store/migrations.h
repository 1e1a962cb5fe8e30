#pragma once

#include "server/store/store.h"

namespace loam::server {

/// Takes the schema from its version to the latest. Throws if it is of a later one.
void migrate(Transaction& tx);

}  // namespace loam::server

#pragma once

#include <string>

#include "server/store/store.h"

namespace loam::server {

/// The key that the database is encrypted with. A new database takes the one that `options` name,
/// or a new one. Call it in a writing transaction, so that two first starts agree.
[[nodiscard]] std::string settle_key(Connection& connection, const StoreOptions& options);

}  // namespace loam::server

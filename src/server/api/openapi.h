#pragma once

#include <string>

#include "server/api/route.h"

namespace loam::server::api {

/// OpenAPI 3.0, as JSON. It has no place for LOCK and UNLOCK, which are `x-lock` and `x-unlock`.
[[nodiscard]] std::string openapi_document(const Routes& routes);

}  // namespace loam::server::api

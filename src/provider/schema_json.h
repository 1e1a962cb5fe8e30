#pragma once

#include <map>
#include <string>

#include "address/provider.h"
#include "provider/provider_schema.h"

namespace loam::provider {

using ProviderSchemas = std::map<address::Provider, ProviderSchemaPtr>;

/// The document of `providers schema -json`, on one line.
[[nodiscard]] std::string schemas_json(const ProviderSchemas& schemas);

}  // namespace loam::provider

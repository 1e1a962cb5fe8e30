#pragma once

#include <functional>
#include <memory>

#include "provider/provider.h"

namespace loam::provider {

class PluginClient;

/// A provider behind an open client. `schema` gives its current schema, which a refetch may
/// change, and `release` is called when the provider is destroyed.
[[nodiscard]] std::unique_ptr<Provider> make_plugin_provider(
    std::shared_ptr<PluginClient> client, std::function<ProviderSchemaPtr()> schema,
    std::function<void()> release);

}  // namespace loam::provider

#pragma once

#include "engine/run/run.h"

namespace loam::engine {

/// Has the provider check a block's settings, without configuring it.
void validate_provider(Run& run, const Node& node, Diagnostics& diagnostics);

/// Runs a provider node: evaluates the settings of each of its instances and configures a process.
[[nodiscard]] Parts configure_provider(Run& run, const Node& node, Diagnostics& diagnostics);

/// Starts, in the background, a process for each provider node that is marked in `chosen`.
void prepare_providers(const Program& program, const std::vector<bool>& chosen, ProviderPool& pool);

}  // namespace loam::engine

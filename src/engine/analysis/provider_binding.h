#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "engine/analysis/program.h"

namespace loam::engine {

/// Decides which provider configuration serves each resource, each provider function and each
/// stored object without a block, and adds nodes for the configurations that are only implied.
void bind_providers(Program& program, const state::State& state, SchemaSource& schemas,
                    Loading loading);

/// The parts of `provider::NAME[::ALIAS]::FUNCTION`.
struct ProviderFunctionName {
  std::string_view prefix;  // All before the function.
  std::string_view provider;
  std::string_view alias;
  std::string_view function;
};
[[nodiscard]] std::optional<ProviderFunctionName> split_function_name(std::string_view name);

}  // namespace loam::engine

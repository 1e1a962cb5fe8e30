#pragma once

#include <string_view>

#include "config/config.h"

// Private to `config`: what local provider names mean, and the rules between modules.
namespace loam::config {

/// What a name stands for where no source is given.
[[nodiscard]] address::Provider implied_provider(std::string_view local_name,
                                                 std::string_view host);
[[nodiscard]] address::Provider provider_in(const Module& module, std::string_view local_name,
                                            std::string_view host);

/// Completes the provider addresses of a module.
void bind_providers(Module& module, std::string_view host);

/// The rules that one module must keep, wherever it is called.
void check_own_providers(const Module& module, Diagnostics& diagnostics);
/// The rules between a module, which may be the root, and its callers.
void check_passed_providers(const Config& config, Diagnostics& diagnostics);

}  // namespace loam::config

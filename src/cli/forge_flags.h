#pragma once

#include <optional>

#include "cli/invocation.h"
#include "server/forge/forges.h"
#include "server/worker/options.h"

// The flags of `loam serve` for GitHub and GitLab.
namespace loam::cli {

[[nodiscard]] Flags forge_flags();
/// Nothing after adding an error.
[[nodiscard]] std::optional<server::forge::Options> read_forge_options(Invocation& invocation);
/// Keeps their files and variables from runs.
void hide_forge_secrets(const Invocation& invocation, server::worker::Options& worker);

}  // namespace loam::cli

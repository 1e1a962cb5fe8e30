#pragma once

#include "cli/remote/remote.h"

// What deployments and revisions share about their states.
namespace loam::cli::remote {

[[nodiscard]] Flag unit_flag();
[[nodiscard]] Flags state_export_flags();

/// The body of each `export-statefile`.
int export_statefile(const Remote& remote);

/// Prints the `signedUri` of a reply.
void print_link(const Remote& remote, const Json& reply);

}  // namespace loam::cli::remote

#pragma once

#include <string>

#include "cli/remote/remote.h"

// What commands do with a run, which is a preview or a revision.
namespace loam::cli::remote {

[[nodiscard]] Flags waiting_flags();

/// Unless `-async` is given, shows an operation's log and its outcome. Gives the exit status.
int await(const Remote& remote, JsonDocument operation);

/// How a waiting revision's plan differs from the reviewed one.
[[nodiscard]] std::string difference_text(const Remote& remote, const std::string& revision);

// Bodies of commands.
int show_log(const Remote& remote);
int cancel_run(const Remote& remote);
/// `request` is the body for `:approve`.
int approve_run(const Remote& remote, const std::string& request);

}  // namespace loam::cli::remote

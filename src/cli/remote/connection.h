#pragma once

#include <memory>

#include "cli/invocation.h"
#include "server/client/client.h"

namespace loam::cli::remote {

[[nodiscard]] Flags connection_flags();

/// Finds the server and the token in the flags, the environment, or the data folder of a server on
/// this machine. Sends nothing. Null after an error.
[[nodiscard]] std::unique_ptr<server::client::Client> connect(Invocation& invocation);

}  // namespace loam::cli::remote

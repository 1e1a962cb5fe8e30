#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "cli/invocation.h"
#include "server/store/store.h"
#include "server/worker/options.h"

// The flags that `loam serve` and `loam worker` share.
namespace loam::cli {

/// Adds an error about the value of `flag`.
std::nullopt_t refuse_server_flag(Invocation& invocation, std::string_view flag, std::string cause);

/// `-data-dir`, `-database` and `-key-file`.
[[nodiscard]] Flags store_flags();
/// `-data-dir`, else `loam/server` in the user's folder for state. Empty if the user has none.
[[nodiscard]] std::string server_data_directory(const Invocation& invocation);
/// Nothing after adding an error.
[[nodiscard]] std::optional<server::StoreOptions> read_store_options(Invocation& invocation);

/// `-workers`, `-pool`, `-run-timeout`, `-lease` and those of isolation.
[[nodiscard]] Flags worker_flags();
/// Hides the store's files from runs. Nothing after adding an error.
[[nodiscard]] std::optional<server::worker::Options> read_worker_options(
    Invocation& invocation, const server::StoreOptions& store);

}  // namespace loam::cli

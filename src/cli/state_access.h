#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "address/target.h"
#include "cli/invocation.h"

// What the state, taint and workspace commands share.
namespace loam::cli {

/// The lock, `-state`, a dated `-backup` and variables for the backend block.
[[nodiscard]] Flags state_editing_flags();

/// These give null or nothing after adding an error. A missing state is one.
[[nodiscard]] std::unique_ptr<backend::Session> open_state_to_read(Invocation& invocation);
/// Locks the state; a write makes a dated backup. With `-dry-run` it only reads.
[[nodiscard]] std::unique_ptr<backend::Session> open_state_to_edit(Invocation& invocation,
                                                                   std::string operation);
/// `bytes` is the content of the file `name`, which must hold a state, encrypted or not.
[[nodiscard]] std::optional<state::State> read_given_state(Invocation& invocation,
                                                           std::string bytes,
                                                           const std::string& name);
[[nodiscard]] std::optional<std::vector<address::Target>> operands_as_targets(
    Invocation& invocation);

}  // namespace loam::cli

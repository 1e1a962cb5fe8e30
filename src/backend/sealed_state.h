#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "base/diagnostic.h"
#include "encryption/cipher.h"

namespace loam::backend {

inline constexpr Code undecryptable_code = "state-undecryptable"_code;

/// The plain text of the state `name`. Nothing after adding an error.
[[nodiscard]] std::optional<encryption::Cipher::Opened> decrypt_state(
    const encryption::Cipher& cipher, std::string stored, std::string_view name,
    Diagnostics& diagnostics);

/// For a copy of stored bytes: encrypts them, unless they are encrypted already, with any key.
[[nodiscard]] std::string seal_if_plain(const encryption::Cipher& cipher, std::string stored);

/// For when a state that only a fallback could read has been stored anew. Does the same for its
/// `.backup`, which that write may have passed by, and warns of the copies that stay in the clear.
/// `state_file` is empty for a remote state.
void review_earlier_copies(const encryption::Cipher& cipher, const std::string& directory,
                           const std::string& state_file, Diagnostics& diagnostics);

}  // namespace loam::backend

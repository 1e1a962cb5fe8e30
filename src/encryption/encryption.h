#pragma once

#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "base/environment.h"
#include "encryption/cipher.h"
#include "hcl/body.h"

namespace loam::encryption {

/// What the `encryption` block and `TF_ENCRYPTION` ask for. It refers to no configuration file.
struct Encryption {
  Cipher state;
  Cipher plan;  // As in OpenTofu, it passes everything through unless there is a `plan` block.
  Cipher remote_default;
  std::map<std::string, Cipher> remote;

  /// For the `terraform_remote_state` instance with this address.
  [[nodiscard]] const Cipher& for_remote_state(std::string_view address) const;
};

/// `blocks` are the bodies of the root module's `encryption` block and of those that override it.
/// Evaluates what the targets use, but derives no key and asks no service. Gives nothing after
/// adding an error.
[[nodiscard]] std::optional<Encryption> load(std::span<const hcl::BodyPtr> blocks,
                                             const hcl::Scope& scope, const std::string& directory,
                                             const Environment& environment,
                                             Diagnostics& diagnostics);

/// Checks how the blocks are built, and evaluates nothing.
void check_blocks(std::span<const hcl::BodyPtr> blocks, Diagnostics& diagnostics);

}  // namespace loam::encryption

#pragma once

#include <optional>
#include <string>

#include "base/diagnostic.h"

namespace loam::hcl {

/// A file in native syntax in the canonical style, byte for byte as `tofu fmt` writes it.
/// Nothing, with errors, if it does not parse.
[[nodiscard]] std::optional<std::string> format_source(const SourceFile& source,
                                                       Diagnostics& diagnostics);

}  // namespace loam::hcl

#pragma once

#include "hcl/parse.h"

namespace loam::config {

/// As `hcl::parse_file`. Under `Sharing`, files of the same name and text are parsed only once, and
/// the result then has the source of the first.
[[nodiscard]] hcl::File parse_shared(SourcePtr source, Diagnostics& diagnostics);

}  // namespace loam::config

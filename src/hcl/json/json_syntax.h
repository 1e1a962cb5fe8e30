#pragma once

#include "hcl/body.h"
#include "hcl/tree.h"

namespace loam::hcl {

/// Keeps positions and repeated names, which a general JSON reader drops. Stops at the first
/// error, and then gives null.
[[nodiscard]] const Expression* parse_json_value(const SourceFile& source, Arena& arena,
                                                 Diagnostics& diagnostics);

[[nodiscard]] BodyPtr make_json_body(const Expression& root, Diagnostics& diagnostics);

}  // namespace loam::hcl

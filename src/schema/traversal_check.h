#pragma once

#include <span>

#include "hcl/traversal.h"
#include "schema/schema.h"

namespace loam::schema {

/// Checks, with no value at hand, that steps lead somewhere in an object of this block.
/// Suggests near names, and warns of deprecated attributes.
void check_traversal(const Block& block, std::span<const hcl::Step> steps,
                     Diagnostics& diagnostics);

}  // namespace loam::schema

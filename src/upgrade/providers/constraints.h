#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "base/semver.h"
#include "base/source.h"

// How an upgrade reads and rewrites version constraints. Each must be one that parses.
namespace loam::upgrade {

/// What of a constraint holds although it may be rewritten: lower bounds and exclusions, and upper
/// bounds unless they are lifted. Of a pin (`=`, `~>`) only the lower bound holds.
[[nodiscard]] VersionConstraints firm_part(std::string_view constraint, bool lift_upper_bounds);

enum class Rewrite : std::uint8_t {
  move,   // `~> 2.2.0` becomes `~> 2.5.3`.
  widen,  // It becomes `>= 2.2.0, < 2.6.0`, for a module that has other callers.
};

/// Changes only the terms that keep `target` out, which the firm part must allow.
[[nodiscard]] std::string admitting(std::string_view constraint, const Version& target,
                                    Rewrite how);

/// The version's own expression, in a demand that may be a whole `required_providers` entry.
[[nodiscard]] Range constraint_range(const Range& demand);

}  // namespace loam::upgrade

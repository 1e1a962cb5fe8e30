#pragma once

#include "hcl/body.h"

namespace loam::config {

/// What both hold. An argument in both is an error.
[[nodiscard]] hcl::BodyPtr join_bodies(hcl::BodyPtr first, hcl::BodyPtr second);

/// An argument of `top` replaces that of `base`; a block replaces all of its type, and a `dynamic`
/// block counts as the type that it makes.
[[nodiscard]] hcl::BodyPtr override_body(hcl::BodyPtr base, hcl::BodyPtr top);

}  // namespace loam::config

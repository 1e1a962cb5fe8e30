#pragma once

#include <vector>

#include "hcl/body.h"

namespace loam::hcl {

/// Everything in a body of native syntax, in source order.
struct NativeItems {
  std::vector<Attribute> attributes;
  std::vector<Block> blocks;
};

/// `opener` starts at the opening brace, or at the start of the file.
[[nodiscard]] BodyPtr make_native_body(NativeItems items, const Range& opener);

}  // namespace loam::hcl

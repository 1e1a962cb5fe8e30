#pragma once

#include <optional>

#include "hcl/traversal.h"

namespace loam::hcl {

/// One attribute or index, as the language takes it. Gives nothing on failure, which it explains
/// only if there are `diagnostics`: `try` and conditionals fail often, and never show why.
[[nodiscard]] std::optional<Value> member(const Value& container, const Step& step,
                                          Diagnostics* diagnostics);

}  // namespace loam::hcl

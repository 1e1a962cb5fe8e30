#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "base/diagnostic.h"
#include "plan/plan.h"

// The saved plan. docs/formats.md describes the layout.
namespace loam::plan {

/// Holds secrets in the clear, as a state does.
[[nodiscard]] std::string encode_plan(const Plan& plan);

/// Whether the bytes start like a saved plan, ours or another engine's, rather than a state.
[[nodiscard]] bool looks_like_plan(std::string_view bytes);

/// Nothing after adding an error, which says whether the file is cut, damaged, newer or foreign.
/// `name` is how messages show the file.
[[nodiscard]] std::optional<Plan> decode_plan(std::string_view bytes, std::string_view name,
                                              Diagnostics& diagnostics);

}  // namespace loam::plan

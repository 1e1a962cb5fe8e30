#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <vector>

#include "config/config.h"
#include "plan/plan.h"
#include "render/options.h"

// Views for whoever reviews a plan. None of them can be made to show a sensitive value, and each
// result ends with a line end.
namespace loam::render {

/// One of the plans of a document. What it points to must outlive the call that it is given to.
struct TitledPlan {
  std::string title;  // May be empty if it is the only one.
  const plan::Plan* plan = nullptr;
  const config::Config* config = nullptr;  // For the dependency picture; may be null.
  std::vector<std::size_t> needs;          // The places of the plans that are applied before it.
};

/// One line for each change, the most harmful first, and the `Plan:` line.
[[nodiscard]] std::string summary_text(const plan::Plan& plan, const Options& options);

/// A comment on GitHub holds 65,536 characters. The rest is for what a pipeline puts around it.
inline constexpr std::size_t usual_markdown_limit = 60'000;
/// Enough for the counts and for the note on what was left out.
inline constexpr std::size_t least_markdown_limit = 1'000;

/// At most `limit` bytes, which must not be below `least_markdown_limit`.
[[nodiscard]] std::string plans_markdown(std::span<const TitledPlan> plans,
                                         std::size_t limit = usual_markdown_limit);

/// A whole page that loads nothing.
[[nodiscard]] std::string plans_html(std::span<const TitledPlan> plans);

}  // namespace loam::render

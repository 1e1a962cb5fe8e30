#pragma once

#include <optional>

#include "cli/invocation.h"

// The flags that shape a plan, which `plan`, `apply`, `destroy` and `refresh` share.
namespace loam::cli {

/// `-target`, `-exclude` and their `-file` forms.
[[nodiscard]] Flags targeting_flags();
/// Those, the modes, `-refresh` and `-replace`.
[[nodiscard]] Flags planning_flags();
/// What every command that runs providers on the state takes: variables, locking, `-json` and so
/// on.
[[nodiscard]] Flags run_flags();

/// Nothing after adding an error.
[[nodiscard]] std::optional<engine::PlanOptions> read_plan_options(Invocation& invocation);

/// `project::make_plan` with its progress shown. A warning that counts as an error makes the plan
/// `errored`, so that it can never be applied.
[[nodiscard]] std::optional<plan::Plan> make_plan(Invocation& invocation, const project::Run& run,
                                                  const engine::PlanOptions& options);

/// The same, with no progress shown.
[[nodiscard]] std::optional<plan::Plan> make_plan_unseen(Invocation& invocation,
                                                         const project::Run& run,
                                                         const engine::PlanOptions& options);

}  // namespace loam::cli

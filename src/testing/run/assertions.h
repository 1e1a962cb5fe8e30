#pragma once

#include "testing/results.h"
#include "testing/run/stage.h"

namespace loam::testing {

/// A module's outputs as an object, with marks: the planned ones, or with no plan the stored ones.
[[nodiscard]] Value output_values(const config::Module& module, const state::State& state,
                                  const plan::Plan* plan);

/// Evaluates a run's `assert` blocks against a plan or, if that is null, a state.
[[nodiscard]] Status check_assertions(const Run& run, Stage& stage, const state::State& state,
                                      const plan::Plan* plan, Diagnostics& diagnostics);

}  // namespace loam::testing

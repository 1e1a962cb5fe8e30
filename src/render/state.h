#pragma once

#include <string>

#include "base/diagnostic.h"
#include "plan/schemas.h"
#include "render/options.h"
#include "state/state.h"

// Results end with a line end. An object that does not fit its schema is an error, and after an
// error the result must not be shown.
namespace loam::render {

/// `show`: every object, then the outputs.
[[nodiscard]] std::string state_text(const state::State& state, const plan::Schemas& schemas,
                                     const Options& options, Diagnostics& diagnostics);

/// `state show`: the current object of an instance. Empty if there is none.
[[nodiscard]] std::string instance_text(const state::State& state, const address::Instance& address,
                                        const plan::Schemas& schemas, const Options& options,
                                        Diagnostics& diagnostics);

/// `show -json`.
[[nodiscard]] std::string state_json(const state::State& state, const plan::Schemas& schemas,
                                     Diagnostics& diagnostics);

}  // namespace loam::render

#pragma once

#include "engine/run/run.h"

namespace loam::engine {

/// Adds to each error that an unknown caused the resource attributes that the unknown in
/// `expression` came from, through locals, variables and module outputs.
void explain_unknowns(Run& run, const Frame& frame, const hcl::Expression& expression,
                      Diagnostics& diagnostics);

}  // namespace loam::engine

#pragma once

#include "engine/analysis/program.h"

namespace loam::engine {

/// Says what each node waits for, and builds the graph of it. Providers must be bound already.
void add_waits(Program& program);

}  // namespace loam::engine

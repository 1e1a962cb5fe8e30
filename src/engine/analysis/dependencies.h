#pragma once

#include <vector>

#include "engine/analysis/program.h"

namespace loam::engine {

/// Gives each resource its transitive dependencies, and spreads create-before-destroy to them.
/// What an `import` block refers to counts for its resource while planning, but not in an apply.
void trace_dependencies(Program& program, bool through_imports);

/// Spreads create-before-destroy afresh, from only the nodes that are marked in `planned`.
void spread_create_before_destroy(Program& program, const std::vector<bool>& planned);

/// The managed resources whose pending changes keep a data source from being read while planning:
/// those it names directly or in `depends_on`, all behind a module's `depends_on`, and all its
/// dependencies if it has conditions. The end of a call stands for its objects without a block.
[[nodiscard]] std::vector<NodeId> read_blockers(const Program& program, const Node& data_source);

[[nodiscard]] state::Dependencies unite(const state::Dependencies& a, const state::Dependencies& b);

}  // namespace loam::engine

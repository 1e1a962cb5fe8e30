#pragma once

#include <optional>

#include "engine/instance/subject.h"

namespace loam::engine {

/// Reads a data source whose arguments are known. With marks; nothing after adding an error.
[[nodiscard]] std::optional<Value> read_data_source(Subject& subject, const Value& config);

/// A data source's result as it is stored: sensitive only where its arguments are.
[[nodiscard]] state::ObjectPtr data_object(const Subject& subject, const Value& result,
                                           const Value& config);

/// `read_data_source` for the data source of a `check` block: a failure only warns, and fails the
/// check.
[[nodiscard]] std::optional<Value> read_for_check(Subject& subject, const Frame& frame,
                                                  const Value& config);

/// Opens an ephemeral resource for the rest of the run, with its conditions. The value is unknown
/// where it cannot be opened before apply, or after an error.
[[nodiscard]] Value open_ephemeral(Subject& subject, const ModuleScope& scope, bool must_wait);

/// Runs the node of an ephemeral resource, where nothing is pending that it must wait for.
[[nodiscard]] Parts open_ephemerals(Run& run, const Node& node, Diagnostics& diagnostics);

}  // namespace loam::engine

#include "engine/instance/recall.h"

#include "engine/instance/instances.h"
#include "engine/instance/reading.h"
#include "engine/run/named_values.h"
#include "engine/run/provider_settings.h"

namespace loam::engine {

Parts recall_node(Run& run, const Node& node, const state::State& state, Diagnostics& diagnostics) {
  if (node.kind() == NodeKind::provider) return configure_provider(run, node, diagnostics);
  if (node.kind() != NodeKind::resource) {
    evaluate_node(run, node, diagnostics);
  } else if (node.mode() == address::Mode::ephemeral) {
    return open_ephemerals(run, node, diagnostics);
  } else {
    recall_resource(run, node, state);
  }
  return {};
}

bool report_static_problems(const Node& node, Diagnostics& diagnostics) {
  const Declaration& declaration = *node.declaration;
  diagnostics.append(node.problems);
  diagnostics.append(declaration.needs.problems);
  // A body is not judged while its references are wrong, so that one slip gives one error.
  if (diagnostics.has_errors()) return false;
  if (declaration.resource) diagnostics.append(declaration.body.problems);
  return !declaration.resource || declaration.schema;
}

}  // namespace loam::engine

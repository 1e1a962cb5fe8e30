#include <fmt/core.h>

#include <set>

#include "base/strings.h"
#include "engine/analysis/selection.h"
#include "engine/applying/apply_order.h"
#include "engine/engine.h"

namespace loam::engine {
namespace {

/// Barriers have no names. They are left out, and what they join is joined directly.
std::set<TaskId> named_waits(const TaskGraph& graph, const std::vector<std::string>& names,
                             TaskId task) {
  std::set<TaskId> named;
  std::set<TaskId> barriers;
  std::vector<TaskId> pending = {task};
  while (!pending.empty()) {
    const TaskId next = pending.back();
    pending.pop_back();
    for (const TaskId awaited : graph.waits_of(next)) {
      if (!names[awaited].empty()) {
        named.insert(awaited);
      } else if (barriers.insert(awaited).second) {
        pending.push_back(awaited);
      }
    }
  }
  return named;
}

std::string_view shape_in_dot(const Program& program, TaskId task) {
  if (task >= program.nodes.size()) return "box";
  const NodeKind kind = program.nodes[task].kind();
  if (kind == NodeKind::resource) return "box";
  return kind == NodeKind::provider ? "diamond" : "note";
}

std::string in_dot(const Program& program, const ApplyOrder& order) {
  std::vector<std::string> labels(order.graph.size());
  std::vector<std::string> names(order.graph.size());
  for (TaskId task = 0; task < names.size(); ++task) {
    if (order.needed[task]) labels[task] = task_name(program, order, task);
    if (labels[task].empty()) continue;
    const bool expands = task < program.nodes.size() && program.nodes[task].declaration->resource;
    names[task] = quote("[root] " + labels[task] + (expands ? " (expand)" : ""));
  }
  std::set<std::string> nodes;
  std::set<std::string> edges;
  for (TaskId task = 0; task < names.size(); ++task) {
    if (names[task].empty()) continue;
    nodes.insert(fmt::format("\t\t{} [label = {}, shape = \"{}\"]\n", names[task],
                             quote(labels[task]), shape_in_dot(program, task)));
    for (const TaskId awaited : named_waits(order.graph, names, task)) {
      edges.insert(fmt::format("\t\t{} -> {}\n", names[task], names[awaited]));
    }
  }
  std::string dot =
      "digraph {\n\tcompound = \"true\"\n\tnewrank = \"true\"\n\tsubgraph \"root\" {\n";
  for (const std::string& line : nodes) dot += line;
  for (const std::string& line : edges) dot += line;
  return dot + "\t}\n}\n";
}

}  // namespace

std::string draw_graph(const Context& context, const state::State& state, const plan::Plan* plan,
                       Diagnostics& diagnostics) {
  const auto program =
      load_program(context.config, plan ? plan->prior_state : state, context.providers,
                   plan != nullptr ? Loading::generating : Loading::ordinary, diagnostics);
  if (!program) return {};
  if (plan) return in_dot(*program, order_apply(*program, *plan));
  return in_dot(*program, {program->graph, {}, Selection(*program, {}, {}).nodes()});
}

}  // namespace loam::engine

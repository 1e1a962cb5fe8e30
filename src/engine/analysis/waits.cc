#include "engine/analysis/waits.h"

#include <fmt/core.h>

#include <algorithm>

#include "engine/analysis/provider_binding.h"

namespace loam::engine {
namespace {

NodeId done_node(const Site& site, const Declaration& call) { return site.node_of(call) + 1; }

void warn_if_deprecated(const Declaration& output, const Link& link, Diagnostics& diagnostics) {
  if (output.output->deprecated.empty()) return;
  diagnostics.warning("deprecated-output"_code, "Value derived from a deprecated source")
      .at(link.reference.range)
      .because(fmt::format("The module's author has deprecated {}:\n\n{}",
                           link.reference.range.text(), output.output->deprecated));
}

/// `site` is where the expressions stand: for an argument, the caller of the node's module.
void wait_for_needs(Node& node, const Site& site, const Needs& needs) {
  for (const Link* link : needs.links) {
    if (!link->target) continue;
    Wait wait{site.node_of(*link->target), link->reference.range};
    if (link->target->resource) wait.key = link->reference.key;
    if (link->target->call) {
      const auto& explicit_links = node.declaration->depends_on;
      const bool is_explicit =
          std::find(explicit_links.begin(), explicit_links.end(), link) != explicit_links.end();
      const Declaration* output = is_explicit ? nullptr : named_output(site, *link);
      wait.node = is_explicit || output ? depended_on(site, *link) : done_node(site, *link->target);
      if (output) warn_if_deprecated(*output, *link, node.problems);
    }
    if (wait.node != node.id) node.waits.push_back(std::move(wait));
  }
  for (const hcl::FunctionUse& use : needs.provider_functions) {
    const auto name = split_function_name(use.name);
    if (!name) continue;
    const auto provider = site.function_providers.find(name->prefix);
    if (provider != site.function_providers.end()) {
      node.waits.push_back({provider->second, use.range});
    }
  }
}

void wait_for_argument(Node& node) {
  const config::Variable& variable = *node.declaration->variable;
  const auto argument = node.site->call->arguments.find(variable.name);
  if (argument == node.site->call->arguments.end()) return;
  wait_for_needs(node, *node.site->parent, argument->second.needs);
  node.problems.append(argument->second.needs.problems);
}

void check_arguments(Node& node) {
  hcl::BodyRules rules;
  const Site& child = *node.site->children[node.declaration->slot];
  for (const auto& [name, variable] : child.config->module->variables) {
    rules.attributes.push_back({name, !variable.default_value});
  }
  static_cast<void>(node.declaration->call->body->content(rules, node.problems));
}

void add_waits_of(Node& node, Program& program) {
  const Site& site = *node.site;
  const Declaration& declaration = *node.declaration;
  wait_for_needs(node, site, declaration.needs);
  if (site.parent) {
    node.waits.push_back({site.parent->node_of(*site.call)});
    if (declaration.variable) wait_for_argument(node);
    if (!declaration.provider) {
      program.nodes[done_node(*site.parent, *site.call)].waits.push_back({node.id});
    }
  }
  if (declaration.kind == NodeKind::call) check_arguments(node);
  if (declaration.kind == NodeKind::call_done) node.waits.push_back({node.id - 1});
  if (declaration.resource) node.waits.push_back({node.provider.node});
  if (declaration.check && declaration.check->data_source) {
    node.waits.push_back({site.node_of(*site.facts->find(declaration.check->data_source->text()))});
  }
  if (declaration.import) {
    if (const Node* target = program.find_resource(declaration.import->resource)) {
      program.nodes[target->id].waits.push_back({node.id, declaration.range});
    }
  }
}

}  // namespace

void add_waits(Program& program) {
  for (Node& node : program.nodes) add_waits_of(node, program);
  program.graph = TaskGraph(program.nodes.size());
  for (const Node& node : program.nodes) {
    for (const Wait& wait : node.waits) program.graph.order(wait.node, node.id);
  }
}

}  // namespace loam::engine

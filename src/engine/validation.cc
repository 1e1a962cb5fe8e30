#include "engine/validation.h"

#include <fmt/core.h>

#include "engine/analysis/selection.h"
#include "engine/instance/arguments.h"
#include "engine/instance/provisioning.h"
#include "engine/instance/recall.h"
#include "engine/planning/imports.h"
#include "engine/run/masking.h"
#include "engine/run/named_values.h"
#include "engine/run/provider_settings.h"

namespace loam::engine {
namespace {

void warn_of_useless_ignores(const Declaration& declaration, Diagnostics& diagnostics) {
  for (const hcl::Traversal* ignored : declaration.resource->ignore_changes) {
    const schema::Attribute* attribute = declaration.schema.block->find_attribute(ignored->root());
    if (!attribute || !attribute->computed || attribute->optional) continue;
    diagnostics.warning("redundant-ignore"_code, "Redundant ignore_changes element")
        .at(declaration.resource->type_range)
        .because(fmt::format("ignore_changes is about changes to the configuration, and only the "
                             "provider sets {}.",
                             attribute->name))
        .fix("Remove it from the list.");
  }
}

void warn_of_deprecated_arguments(const Node& node, Diagnostics& diagnostics) {
  const Site& child = *node.site->children[node.declaration->slot];
  for (const auto& [name, argument] : node.declaration->arguments) {
    const std::string& message = child.config->module->variables.at(name).deprecated;
    if (message.empty()) continue;
    diagnostics
        .warning("deprecated-variable"_code, "Variable marked as deprecated by the module author")
        .at(hcl::range_of(*argument.expression))
        .because(fmt::format("The module's author has deprecated var.{}:\n\n{}", name, message));
  }
}

void validate_resource(Run& run, const Node& node, Diagnostics& diagnostics) {
  const Declaration& declaration = *node.declaration;
  const config::Resource& resource = *declaration.resource;
  const Frame& frame = run.frames(*node.site).front();
  const ModuleScope scope(run, frame);
  static_cast<void>(expand_in(run, frame, resource.repetition, diagnostics));
  const Value config = evaluate_arguments(declaration, scope, diagnostics);
  if (!diagnostics.has_errors()) {
    warn_of_useless_ignores(declaration, diagnostics);
    if (provider::Provider* process = run.providers.any(resource.provider, diagnostics)) {
      Subject subject(run, &node, {frame.address, resource.address}, diagnostics);
      subject.accept(without_secrets(
          process->validate(node.mode(), resource.address.type, config.deep_unmarked()), {config}));
    }
  }
  const ModuleScope with_self = scope.with_self(Value::unknown(declaration.schema.block->type));
  const Checked checked{run, node, frame.address};
  check_conditions(checked, RuleKind::resource_precondition, resource.preconditions, scope,
                   diagnostics);
  check_conditions(checked, RuleKind::resource_postcondition, resource.postconditions, with_self,
                   diagnostics);
  validate_provisioners(declaration.provisioning, with_self, diagnostics);
}

void validate_node(Run& run, const Node& node, Diagnostics& diagnostics) {
  if (!report_static_problems(node, diagnostics) || node.declaration->generated) return;
  switch (node.kind()) {
    case NodeKind::resource: validate_resource(run, node, diagnostics); break;
    case NodeKind::provider: validate_provider(run, node, diagnostics); break;
    case NodeKind::import: validate_import(run, node, diagnostics); break;
    case NodeKind::call: warn_of_deprecated_arguments(node, diagnostics); [[fallthrough]];
    default: evaluate_node(run, node, diagnostics);
  }
}

void validate_removed_blocks(Run& run, Diagnostics& diagnostics) {
  const Iteration any;
  for (const Site& site : run.program.sites) {
    for (const auto& [removed, provisioning] : site.facts->removed) {
      validate_provisioners(provisioning, ModuleScope(run, site, any), diagnostics);
    }
  }
}

}  // namespace

void validate_program(const Context& context, const Program& program, ProviderPool& providers,
                      Constants* constants, Diagnostics& diagnostics) {
  const config::Inputs none;
  Run run(context, program, providers,
          {.phase = Phase::validate,
           .variables = none,
           .unknown_repetition = Unknowns::tolerated,
           .constants = constants});
  const Selection used(program, {}, {});
  run.perform(
      program.graph,
      [&](TaskId id) {
        const Node& node = program.nodes[id];
        if (!used.nodes()[id]) return Lane::none;
        return node.kind() == NodeKind::resource ? operation_lane(&node) : lane_of(node);
      },
      [&](TaskId id, Diagnostics& problems) {
        validate_node(run, program.nodes[id], problems);
        return Parts{};
      },
      diagnostics);
  validate_removed_blocks(run, diagnostics);
}

void prepare_used_providers(const config::Config& config, ProviderPool& providers) {
  for (const auto& [address, resource] : config.module->resources) {
    providers.prepare(resource.provider, 1);
  }
  for (const auto& [name, child] : config.children) prepare_used_providers(*child, providers);
}

void validate(const Context& context, Diagnostics& diagnostics) {
  ProviderPool providers(context.providers, context.cancellation);
  prepare_used_providers(context.config, providers);
  if (const auto program =
          load_program(context.config, {}, context.providers, Loading::validating, diagnostics)) {
    validate_program(context, *program, providers, nullptr, diagnostics);
  }
  diagnostics.sort();
}

}  // namespace loam::engine

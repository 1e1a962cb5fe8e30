#include "engine/run/provider_settings.h"

#include <fmt/core.h>

#include "engine/run/masking.h"
#include "engine/run/scope.h"
#include "engine/substitutes.h"

namespace loam::engine {
namespace {

/// A module with provider settings has one instance. An empty block needs none.
const Frame& frame_of_provider(Run& run, const Node& node) {
  const std::deque<Frame>& frames = run.frames(*node.site);
  return frames.empty() ? run.root() : frames.front();
}

void place_settings_problems(const Node& node, provider::Problems problems,
                             Diagnostics& diagnostics) {
  const Declaration& declaration = *node.declaration;
  for (provider::Problem& problem : problems) {
    Diagnostic& diagnostic = diagnostics.add(std::move(problem.diagnostic)).about(node.name());
    if (declaration.provider) {
      diagnostic.at(declaration.body.decoder.locate(problem.path));
    } else if (diagnostic.is_error() && diagnostic.remedy.empty()) {
      diagnostic.fix(fmt::format("Add a provider \"{}\" block with the settings that it needs.",
                                 node.provider_config.provider.type));
    }
  }
}

void configure_instance(Run& run, const Node& node, const Iteration& iteration,
                        Diagnostics& diagnostics) {
  if (run.context.substitutes && run.context.substitutes->is_mocked(node.provider_config)) {
    run.providers.pretend(node, iteration.key, diagnostics);
    return;
  }
  const BoundBody& body = node.declaration->body;
  if (!node.declaration->provider && body.problems.has_errors()) {
    diagnostics.error("provider-needs-settings"_code, "Invalid provider configuration")
        .because(fmt::format("{} has required settings, and no block gives them. {}",
                             node.provider_config.provider.short_text(),
                             body.problems.begin()->detail))
        .fix(fmt::format("Add a provider \"{}\" block to the root module.",
                         node.provider_config.provider.type));
    return;
  }
  diagnostics.append(body.problems);
  const ModuleScope scope(run, frame_of_provider(run, node), &iteration);
  const Value settings = body.decoder.evaluate(scope, diagnostics);
  if (diagnostics.has_errors()) return;
  place_settings_problems(
      node,
      without_secrets(
          run.providers.configure(node, iteration.key, settings.deep_unmarked(), diagnostics),
          {settings}),
      diagnostics);
}

}  // namespace

void validate_provider(Run& run, const Node& node, Diagnostics& diagnostics) {
  const Declaration& declaration = *node.declaration;
  // Settings that are left out altogether may still come from the environment.
  if (!declaration.provider || declaration.provider->body->empty()) return;
  diagnostics.append(declaration.body.problems);
  const ModuleScope scope(run, frame_of_provider(run, node));
  const Value settings = declaration.body.decoder.evaluate(scope, diagnostics);
  if (diagnostics.has_errors()) return;
  if (auto* process = run.providers.any(node.provider_config.provider, diagnostics)) {
    place_settings_problems(
        node, without_secrets(process->validate_settings(settings.deep_unmarked()), {settings}),
        diagnostics);
  }
}

Parts configure_provider(Run& run, const Node& node, Diagnostics& diagnostics) {
  const config::Provider* block = node.declaration->provider;
  if (!block || !block->for_each) {
    configure_instance(run, node, {}, diagnostics);
    return {};
  }
  const Frame& frame = frame_of_provider(run, node);
  Expansion expansion = expand_in(run, frame, {.for_each = block->for_each}, diagnostics);
  const std::size_t count = expansion.instances.size();
  return {count,
          [&run, &node, expansion = std::move(expansion)](std::size_t part, Diagnostics& problems) {
            configure_instance(run, node, expansion.instances[part], problems);
          }};
}

void prepare_providers(const Program& program, const std::vector<bool>& chosen,
                       ProviderPool& pool) {
  std::map<address::Provider, std::size_t> wanted;
  for (const Node& node : program.nodes) {
    if (node.kind() != NodeKind::provider || !chosen[node.id]) continue;
    pool.prepare(node.provider_config.provider, ++wanted[node.provider_config.provider]);
  }
}

}  // namespace loam::engine

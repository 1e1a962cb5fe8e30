#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "base/cancellation.h"
#include "base/environment.h"
#include "config/config.h"
#include "config/input.h"
#include "event/event.h"
#include "event/timings.h"
#include "plan/plan.h"
#include "provider/provider.h"
#include "state/sink.h"

// Validates, plans and applies. Prints nothing and opens no state file. Diagnostics come sorted,
// and every provider process that a call started has ended when it returns.
namespace loam::engine {

class Substitutes;

struct Context {
  const config::Config& config;
  provider::Factory& providers;  // Must serve the built-in provider too.
  event::Sink& events;
  const Cancellation& cancellation;
  const Environment& environment;  // For provisioners, and `~` in paths.
  std::string directory;           // Of the root module.
  std::string start_directory;     // What `path.cwd` gives.
  std::string workspace = "default";
  std::size_t parallelism = 10;
  Substitutes* substitutes = nullptr;  // Only in tests of a configuration.
  std::map<address::Provider, std::size_t> provider_parallelism;  // Each within `parallelism`.
  bool strict_providers = false;      // A value that a provider supplies unasked is an error.
  event::Timings* timings = nullptr;  // Gets those of each phase.
  /// For a provider's author: replies with the legacy flag are held to the rules too, and a wrong
  /// plan or result is a warning, so that one run shows them all.
  bool audits_providers = false;
};

struct PlanOptions {
  plan::Mode mode = plan::Mode::normal;
  config::Inputs variables;  // Only declared ones; those left out take their defaults.
  bool refresh = true;
  std::vector<address::Target> targets;
  std::vector<address::Target> excludes;
  std::vector<address::Instance> replace;
  std::vector<address::Pattern> replace_patterns;
  bool minimal_refresh = false;  // Reads only the objects that would change.
  bool apply_follows = false;    // Its providers then start while the plan is being made.
  bool generate_config = false;  // For imports with no block: see `Change::generated_config`.
};

void validate(const Context& context, Diagnostics& diagnostics);

/// Validates first. After an error the plan is `errored` and holds what was planned until then.
[[nodiscard]] plan::Plan make_plan(const Context& context, const state::State& state,
                                   const PlanOptions& options, Diagnostics& diagnostics);

/// `context.config` is the configuration that was planned. Gives the new state, to be stored
/// even after errors; it has the lineage and serial of the plan's.
[[nodiscard]] state::State apply(const Context& context, const plan::Plan& plan,
                                 const config::Inputs& ephemeral_variables, state::Sink& sink,
                                 Diagnostics& diagnostics);

/// The `import` command, into a managed resource that is declared.
/// After an error the result must not be stored.
[[nodiscard]] state::State import_object(const Context& context, const state::State& state,
                                         const config::Inputs& variables,
                                         const address::Instance& address, const std::string& id,
                                         Diagnostics& diagnostics);

/// The schemas of the types in a state, for showing it.
[[nodiscard]] plan::Schemas load_schemas(provider::Factory& providers, const state::State& state,
                                         Diagnostics& diagnostics);

/// The dependency graph in the DOT language: of the configuration, or of the steps of `plan`.
[[nodiscard]] std::string draw_graph(const Context& context, const state::State& state,
                                     const plan::Plan* plan, Diagnostics& diagnostics);

}  // namespace loam::engine

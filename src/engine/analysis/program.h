#pragma once

#include <deque>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "engine/analysis/module_facts.h"
#include "engine/schedule/task_graph.h"
#include "plan/schemas.h"

// The whole configuration as one graph. A node is a declaration at one place in the module tree,
// and stands for all its instances, so the graph is as large as the source and no larger.
namespace loam::engine {

using NodeId = TaskId;

/// One place in the module tree.
struct Site {
  std::uint32_t index = 0;
  const config::Config* config = nullptr;
  const ModuleFacts* facts = nullptr;
  const Site* parent = nullptr;
  const Declaration* call = nullptr;  // In the parent.
  std::vector<const Site*> children;  // By the slots of their calls.
  NodeId first_node = 0;
  /// The configured provider behind a function's `provider::NAME[::ALIAS]::` prefix, if any.
  std::map<std::string, NodeId, std::less<>> function_providers;

  [[nodiscard]] NodeId node_of(const Declaration& declaration) const {
    return first_node + declaration.index;
  }
};

/// Which provider configuration serves a resource.
struct ProviderBinding {
  NodeId node = 0;
  const hcl::Expression* key = nullptr;  // Chooses an instance of a provider with `for_each`.
  const Site* key_site = nullptr;  // The module whose call holds `key`; null for the resource.
};

struct Wait {
  NodeId node = 0;
  Range reference;           // What causes it; nowhere if the structure does.
  address::InstanceKey key;  // If only this instance of a resource is named.
};

struct Node {
  NodeId id = 0;
  const Site* site = nullptr;
  const Declaration* declaration = nullptr;
  std::vector<Wait> waits;
  Diagnostics problems;  // Those of this site alone; the declaration has the rest.

  ProviderBinding provider;                 // Of a resource.
  address::ProviderConfig provider_config;  // Of a provider.
  state::Dependencies dependencies;         // Of a resource: all those before it, transitively.
  bool create_before_destroy = false;       // Its own setting, or that of a dependent.

  [[nodiscard]] NodeKind kind() const { return declaration->kind; }
  [[nodiscard]] std::string name() const;
  /// Of a resource.
  [[nodiscard]] address::Mode mode() const { return declaration->resource->address.mode; }
  [[nodiscard]] address::ConfigResource resource_address() const;
};

/// Immutable once loaded.
struct Program {
  std::map<const config::Module*, ModuleFacts> modules;
  std::deque<config::Resource> generated_resources;
  std::deque<Declaration> implied_providers;
  std::deque<Site> sites;  // The root first; parents before their children.
  std::deque<Node> nodes;
  TaskGraph graph;  // Of the nodes' waits. Free of cycles.
  std::map<address::Provider, provider::ProviderSchemaPtr> schemas;
  /// Where objects that have no resource block find the configuration that the state names.
  std::map<address::ProviderConfig, NodeId> stored_providers;
  /// Those among them whose block is gone, and for which the default configuration stands in.
  std::set<address::ProviderConfig> gone_providers;

  [[nodiscard]] const Site& root() const { return sites.front(); }
  [[nodiscard]] const Site* find_site(const address::ModulePath& path) const;
  [[nodiscard]] const Node* find_resource(const address::ConfigResource& address) const;
  /// Empty if the provider has no such type.
  [[nodiscard]] schema::Schema find_schema(const address::Provider& provider,
                                           const address::Resource& resource) const;
  /// Those of the configuration and of a state, for showing them.
  [[nodiscard]] plan::Schemas used_schemas(const state::State& state) const;
};

enum class Loading : std::uint8_t {
  ordinary,
  generating,  // A resource that only an `import` block names gets a node too.
  validating,  // The root module may be one for others to call, and to pass its aliases to.
};

/// Null after an error that concerns the whole: a missing schema or provider configuration, or a
/// cycle. Other problems wait in their nodes for validation, so that one slip gives one error.
[[nodiscard]] std::unique_ptr<Program> load_program(const config::Config& config,
                                                    const state::State& state,
                                                    provider::Factory& providers, Loading loading,
                                                    Diagnostics& diagnostics);

/// The output of a child that a reference to its call waits for; null if it needs them all.
[[nodiscard]] const Declaration* named_output(const Site& site, const Link& link);

/// What an item of `depends_on` waits for: of a module, the output that it names or else the whole.
[[nodiscard]] NodeId depended_on(const Site& site, const Link& link);

}  // namespace loam::engine

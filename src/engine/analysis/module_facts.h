#pragma once

#include <cstdint>
#include <deque>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <unordered_map>
#include <vector>

#include "address/reference.h"
#include "config/config.h"
#include "provider/provider.h"
#include "schema/decoder.h"

// What can be told from one module's source and the schemas. It is worked out once, however
// often the module is called, and is immutable afterwards.
namespace loam::engine {

struct Declaration;

/// A reference, and the declaration of the same module that it names, if it names one.
struct Link {
  address::Reference reference;
  const hcl::Traversal* traversal = nullptr;
  const Declaration* target = nullptr;
};

/// What some expressions need before they can be evaluated.
struct Needs {
  std::vector<const Link*> links;
  std::vector<hcl::FunctionUse> provider_functions;
  Diagnostics problems;  // References that name nothing, or are out of place.
};

/// A body that has been matched against its schema.
struct BoundBody {
  schema::Decoder decoder;
  Diagnostics problems;
};

struct ProvisionerFacts {
  const config::Provisioner* config = nullptr;
  std::optional<BoundBody> body;  // Absent for an unknown type.
  std::optional<BoundBody> connection;
};

struct Provisioning {
  std::vector<ProvisionerFacts> provisioners;
  std::optional<BoundBody> connection;  // The resource's own, which the others refine.
};

/// An argument of a module call.
struct Argument {
  const hcl::Expression* expression = nullptr;
  Needs needs;
};

enum class NodeKind : std::uint8_t {
  variable,
  local,
  output,
  resource,
  call,
  call_done,  // Everything in the called module has finished. Follows its `call` directly.
  provider,
  check,
  import,
};

/// Of the pointers, only the one for its kind is set; an implied provider has none.
struct Declaration {
  NodeKind kind = NodeKind::local;
  std::uint32_t index = 0;  // In `ModuleFacts::declarations`.
  std::uint32_t slot = 0;   // Among a frame's values, resources or calls.
  std::string name;         // As a reference spells it: "var.size".
  Range range;

  const config::Variable* variable = nullptr;
  const config::Local* local = nullptr;
  const config::Output* output = nullptr;
  const config::Resource* resource = nullptr;
  const config::ModuleCall* call = nullptr;
  const config::Provider* provider = nullptr;
  const config::Check* check = nullptr;
  const config::Import* import = nullptr;

  Needs needs;  // Of all its expressions, apart from a call's arguments.
  std::vector<const Link*> depends_on;

  schema::Schema schema;  // Of a resource or provider; empty if there is no such type.
  BoundBody body;
  Provisioning provisioning;
  config::ByName<Argument> arguments;
  bool generated = false;  // A resource that only an `import` block names.

  /// How many conditions each of its instances has.
  [[nodiscard]] std::size_t condition_count() const;
};

/// The schemas that an analysis asks for.
struct SchemaSource {
  provider::Factory& providers;
  Diagnostics& diagnostics;
  std::map<address::Provider, provider::ProviderSchemaPtr> loaded;  // Null after an error.
  std::set<address::Provider> doubted;  // The configuration does not fit their schemas.

  const provider::ProviderSchema* get(const address::Provider& provider);
};

struct ModuleFacts {
  std::deque<Declaration> declarations;
  std::unordered_map<std::string_view, const Declaration*> by_name;
  std::unordered_map<const hcl::Traversal*, Link> links;
  std::deque<hcl::Traversal> triggers;  // Of `replace_triggered_by`, up to a computed index.
  std::map<const config::Removed*, Provisioning> removed;
  std::map<address::Provider, BoundBody> provider_meta;
  std::uint32_t value_count = 0;
  std::uint32_t resource_count = 0;
  std::uint32_t call_count = 0;

  [[nodiscard]] const Declaration* find(std::string_view name) const;
};

/// `generated` holds stand-ins for resource blocks that are yet to be written.
void analyse_module(const config::Config& config, const std::deque<config::Resource>& generated,
                    SchemaSource& schemas, ModuleFacts& facts);

/// Declares the configuration that a provider has when no block gives it one.
[[nodiscard]] Declaration implied_provider(const address::Provider& provider,
                                           SchemaSource& schemas);

}  // namespace loam::engine

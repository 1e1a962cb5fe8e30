#include "engine/analysis/program.h"

#include <fmt/core.h>

#include "engine/analysis/dependencies.h"
#include "engine/analysis/provider_binding.h"
#include "engine/analysis/waits.h"
#include "engine/planning/computed_keys.h"
#include "provisioner/provisioner.h"

namespace loam::engine {
namespace {

bool imports_by_key(const config::Import& import) {
  const auto any_key = [](const hcl::Expression&) { return Value::string(""); };
  Diagnostics ignored;
  const auto target = address::read_target(*with_computed_keys(*import.to, any_key), ignored);
  return import.for_each || (target && !target->key.is_none());
}

void invent_import_targets(const config::Config& config, Program& program,
                           Diagnostics& diagnostics) {
  std::set<address::Resource> invented;
  for (const config::Import& import : config.module->imports) {
    const address::Resource& address = import.resource.resource;
    if (!import.resource.module.is_root() || config.module->resources.contains(address)) continue;
    if (imports_by_key(import)) {
      diagnostics
          .error("import-target-missing"_code,
                 "Configuration generation for count and for_each resources not supported")
          .at(import.range)
          .because(fmt::format("The configuration has no {}, and only a block for a single object "
                               "can be generated.",
                               address.text()))
          .fix("Write its resource block, or import into an address without a key.");
      continue;
    }
    if (!invented.insert(address).second) continue;
    program.generated_resources.push_back({.address = address,
                                           .body = hcl::empty_body(import.range),
                                           .provider_reference = import.provider_reference,
                                           .provider = import.provider,
                                           .range = import.range,
                                           .type_range = import.range});
  }
}

const Site& add_site(const config::Config& config, const Site* parent, const Declaration* call,
                     SchemaSource& schemas, Program& program) {
  const auto [facts, is_new] = program.modules.try_emplace(config.module.get());
  if (is_new) {
    const std::deque<config::Resource> none;
    analyse_module(config, parent ? none : program.generated_resources, schemas, facts->second);
  }
  Site& site = program.sites.emplace_back();
  site = {.index = static_cast<std::uint32_t>(program.sites.size() - 1),
          .config = &config,
          .facts = &facts->second,
          .parent = parent,
          .call = call,
          .first_node = static_cast<NodeId>(program.nodes.size())};
  for (const Declaration& declaration : site.facts->declarations) {
    program.nodes.push_back(
        {.id = site.node_of(declaration), .site = &site, .declaration = &declaration});
  }
  for (const Declaration& declaration : site.facts->declarations) {
    if (declaration.kind != NodeKind::call) continue;
    const config::Config& child = *config.children.at(declaration.call->name);
    site.children.push_back(&add_site(child, &site, &declaration, schemas, program));
  }
  return site;
}

void report_cycle(const Program& program, const std::vector<NodeId>& cycle,
                  Diagnostics& diagnostics) {
  std::string names;
  std::string steps = "Each of these needs the next, so none of them can come first:\n";
  Range first;
  for (std::size_t position = 0; position < cycle.size(); ++position) {
    const Node& node = program.nodes[cycle[position]];
    const Node& next = program.nodes[cycle[(position + 1) % cycle.size()]];
    Range reference;
    for (const Wait& wait : node.waits) {
      if (wait.node == next.id && !reference) reference = wait.reference;
    }
    if (!first) first = reference;
    names += (position == 0 ? "" : ", ") + node.name();
    steps += fmt::format("\n  {} {} {} ({})", node.name(), reference ? "refers to" : "waits for",
                         next.name(), (reference ? reference : node.declaration->range).place());
  }
  diagnostics.error("cycle"_code, "Cycle: " + names)
      .because(std::move(steps))
      .fix("Remove one of these references, or move what both sides need into a third object.");
}

std::unique_ptr<Program> build_program(const config::Config& config, const state::State& state,
                                       SchemaSource& schemas, Loading loading) {
  auto program = std::make_unique<Program>();
  if (loading == Loading::generating) invent_import_targets(config, *program, schemas.diagnostics);
  add_site(config, nullptr, nullptr, schemas, *program);
  bind_providers(*program, state, schemas, loading);
  if (schemas.diagnostics.has_errors()) return nullptr;
  program->schemas = schemas.loaded;
  add_waits(*program);
  if (const std::vector<NodeId> cycle = program->graph.find_cycle(); !cycle.empty()) {
    report_cycle(*program, cycle, schemas.diagnostics);
    return nullptr;
  }
  trace_dependencies(*program, false);
  return program;
}

}  // namespace

std::string Node::name() const {
  if (kind() == NodeKind::provider) return provider_config.text();
  const address::ModulePath& path = site->config->path;
  return path.is_root() ? declaration->name : path.text() + "." + declaration->name;
}

address::ConfigResource Node::resource_address() const {
  return {site->config->path, declaration->resource->address};
}

const Site* Program::find_site(const address::ModulePath& path) const {
  const Site* site = &root();
  for (const std::string& name : path.calls) {
    const Declaration* call = site->facts->find("module." + name);
    if (!call || !call->call) return nullptr;
    site = site->children[call->slot];
  }
  return site;
}

const Node* Program::find_resource(const address::ConfigResource& address) const {
  const Site* site = find_site(address.module);
  const Declaration* declaration = site ? site->facts->find(address.resource.text()) : nullptr;
  return declaration && declaration->resource ? &nodes[site->node_of(*declaration)] : nullptr;
}

schema::Schema Program::find_schema(const address::Provider& provider,
                                    const address::Resource& resource) const {
  const auto found = schemas.find(provider);
  if (found == schemas.end()) return {};
  return found->second->find(resource.mode, resource.type);
}

plan::Schemas Program::used_schemas(const state::State& state) const {
  plan::Schemas used;
  const auto use = [&](const address::Provider& provider, const address::Resource& resource) {
    if (used.find(provider, resource)) return;
    if (const schema::Schema schema = find_schema(provider, resource)) {
      used.resources[{provider, resource.mode, resource.type}] = schema;
    }
  };
  for (const auto& [provider, schema] : schemas) used.providers[provider] = schema->settings();
  for (const auto& [address, resource] : state.resources) {
    use(resource.provider.provider, address.resource);
  }
  for (const auto& [module, facts] : modules) {
    for (const Declaration& declaration : facts.declarations) {
      if (!declaration.resource) continue;
      use(declaration.resource->provider, declaration.resource->address);
      for (const config::Provisioner& provisioner : declaration.resource->provisioners) {
        if (auto block = provisioner::find_schema(provisioner.type)) {
          used.provisioners[provisioner.type] = std::move(block);
        }
      }
    }
  }
  return used;
}

std::unique_ptr<Program> load_program(const config::Config& config, const state::State& state,
                                      provider::Factory& providers, Loading loading,
                                      Diagnostics& diagnostics) {
  while (true) {
    Diagnostics problems;
    SchemaSource schemas{providers, problems};
    std::unique_ptr<Program> program = build_program(config, state, schemas, loading);
    // A stored schema may be out of date, so only the provider's own word can condemn a block.
    bool outdated = false;
    for (const address::Provider& provider : schemas.doubted) {
      outdated = providers.refetch_schema(provider) || outdated;
    }
    if (outdated) continue;
    diagnostics.append(std::move(problems));
    return program;
  }
}

const Declaration* named_output(const Site& site, const Link& link) {
  const config::Repetition& repetition = link.target->call->repetition;
  const bool repeated = repetition.count || repetition.for_each;
  if (link.reference.output.empty() || repeated == link.reference.key.is_none()) return nullptr;
  return site.children[link.target->slot]->facts->find("output." + link.reference.output);
}

NodeId depended_on(const Site& site, const Link& link) {
  if (!link.target->call) return site.node_of(*link.target);
  const Site& child = *site.children[link.target->slot];
  const Declaration* output = child.facts->find("output." + link.reference.output);
  return output ? child.node_of(*output) : site.node_of(*link.target) + 1;
}

}  // namespace loam::engine

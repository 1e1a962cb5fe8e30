#include "engine/instance/subject.h"

namespace loam::engine {

plan::Schemas load_schemas(provider::Factory& providers, const state::State& state,
                           Diagnostics& diagnostics) {
  plan::Schemas schemas;
  SchemaSource source{providers, diagnostics};
  for (const auto& [address, stored] : state.resources) {
    const address::Provider& provider = stored.provider.provider;
    const address::Resource& resource = address.resource;
    if (schemas.find(provider, resource) || !source.get(provider)) continue;
    schema::Schema schema = source.get(provider)->find(resource.mode, resource.type);
    if (!schema && providers.refetch_schema(provider)) {
      source.loaded.erase(provider);
      if (const auto* fresh = source.get(provider))
        schema = fresh->find(resource.mode, resource.type);
    }
    if (schema) {
      schemas.resources[{provider, resource.mode, resource.type}] = schema;
    } else {
      report_stored_type_unknown(address.text(), provider, resource, diagnostics);
    }
  }
  return schemas;
}

}  // namespace loam::engine

#include "render/objects.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/thread.h"
#include "schema/secrets.h"

namespace loam::render {
namespace {

std::vector<StoredObject> listed_objects(const state::State& state) {
  std::vector<StoredObject> objects;
  for (const auto& [name, resource] : state.resources) {
    for (const auto& [key, instance] : resource.instances) {
      const address::Instance address{name.module, name.resource, key};
      const address::Provider* provider = &resource.provider.provider;
      if (instance.current) objects.push_back({address, provider, {}, instance.current.get()});
      for (const auto& [deposed, object] : instance.deposed) {
        objects.push_back({address, provider, deposed, object.get()});
      }
    }
  }
  if (!std::ranges::is_sorted(objects, address::listed_before, &StoredObject::address)) {
    std::ranges::stable_sort(objects, address::listed_before, &StoredObject::address);
  }
  return objects;
}

}  // namespace

bool StoredObject::decode(const plan::Schemas& schemas, Diagnostics& diagnostics) {
  const auto fail = [&](const std::string& cause) {
    diagnostics.error("state-not-shown"_code, "Failed to marshal state to json")
        .about(address.text())
        .because(cause)
        .fix(
            "Run `loam init`, then `loam apply -refresh-only` to bring the state up to date "
            "with the installed providers.");
    return false;
  };
  schema = schemas.find(*provider, address.resource);
  if (!schema) {
    return fail(fmt::format("{} has no schema for {}.", provider->text(), address.resource.type));
  }
  if (object->schema_version != schema.version) {
    return fail(fmt::format("The object was stored with schema version {}, but {} is at {}.",
                            object->schema_version, provider->text(), schema.version));
  }
  const ValueResult decoded = state::decode_object(*object, schema.block->type);
  if (!decoded) {
    return fail(fmt::format("The object does not fit its schema: {}.", decoded.error().text()));
  }
  value = schema::mark_sensitive(*schema.block, *decoded);
  return true;
}

std::vector<WrittenObject> write_objects(const state::State& state, const ObjectWriter& write,
                                         Diagnostics& diagnostics) {
  std::vector<StoredObject> objects = listed_objects(state);
  std::vector<WrittenObject> written(objects.size());
  std::vector<Diagnostics> problems(objects.size());
  parallel_for(objects.size(), [&](std::size_t index) {
    StoredObject stored = std::move(objects[index]);  // Its value lives no longer than it must.
    written[index].text = write(stored, problems[index]);
    written[index].address = std::move(stored.address);
  });
  for (Diagnostics& found : problems) diagnostics.append(std::move(found));
  return written;
}

std::vector<const plan::Change*> listed_changes(const std::vector<plan::Change>& changes) {
  std::vector<const plan::Change*> listed;
  listed.reserve(changes.size());
  for (const plan::Change& change : changes) listed.push_back(&change);
  sort_for_listing(listed);
  return listed;
}

void sort_for_listing(std::vector<const plan::Change*>& changes) {
  if (std::ranges::is_sorted(changes, address::listed_before, &plan::Change::address)) return;
  std::ranges::stable_sort(changes, address::listed_before, &plan::Change::address);
}

}  // namespace loam::render

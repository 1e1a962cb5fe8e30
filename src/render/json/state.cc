#include "render/state.h"

#include "base/version.h"
#include "render/json/parts.h"
#include "render/objects.h"
#include "value/json_codec.h"

namespace loam::render {
namespace {

std::string stored_object_json(StoredObject& stored, const plan::Schemas& schemas,
                               Diagnostics& diagnostics) {
  constexpr std::size_t room_for_names = 400;
  JsonWriter out;
  out.reserve(stored.object->attributes.json().size() + room_for_names);
  out.begin_object().key("address").string(stored.address.text());
  write_instance_name(out, stored.address, *stored.provider);
  out.key("schema_version").integer(stored.object->schema_version);
  if (stored.decode(schemas, diagnostics)) {
    if (stored.value.size() > 0) write_known(out.key("values"), stored.value);
    write_sensitive_mask(out.key("sensitive_values"), stored.value);
  } else {
    out.key("values_withheld").boolean(true);  // Nothing tells which of them are secret.
  }
  if (stored.object->dependencies) {
    write_unless_empty(out, "depends_on", *stored.object->dependencies);
  }
  write_if_true(out, "tainted", stored.object->tainted);
  write_unless_empty(out, "deposed_key", stored.deposed);
  return out.end_object().take();
}

void write_stored_outputs(JsonWriter& out, const state::State& state) {
  out.begin_object();
  for (const auto& [name, output] : state.outputs) {
    out.key(name).begin_object().key("sensitive").boolean(output.sensitive);
    write_unless_empty(out, "deprecated", output.deprecated);
    write_known(out.key("value"), output.value);
    write_type(out.key("type"), output.value.type());
    out.end_object();
  }
  out.end_object();
}

}  // namespace

void write_state(JsonWriter& out, const state::State& state, const plan::Schemas& schemas,
                 Diagnostics& diagnostics) {
  out.begin_object().key("format_version").string("1.0");
  if (!state.empty()) {
    out.key("terraform_version").string(compatible_version).key("values").begin_object();
    if (!state.outputs.empty()) write_stored_outputs(out.key("outputs"), state);
    const auto write = [&](StoredObject& stored, Diagnostics& problems) {
      return stored_object_json(stored, schemas, problems);
    };
    const std::vector<WrittenObject> objects = write_objects(state, write, diagnostics);
    ModuleTree tree;
    std::size_t size = out.text().size();
    for (std::size_t i = 0; i < objects.size(); ++i) {
      tree.add(objects[i].address.module, i);
      size += objects[i].text.size();
    }
    out.reserve(2 * size);  // What is never filled costs nothing.
    tree.write(out.key("root_module"), [&](std::size_t i) { out.token(objects[i].text); });
    out.end_object();
    write_checks(out, state.checks);
  }
  out.end_object();
}

std::string state_json(const state::State& state, const plan::Schemas& schemas,
                       Diagnostics& diagnostics) {
  JsonWriter out;
  write_state(out, state, schemas, diagnostics);
  return out.take() + "\n";
}

}  // namespace loam::render

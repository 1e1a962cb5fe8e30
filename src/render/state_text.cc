#include <fmt/core.h>

#include <algorithm>

#include "render/diff/data_secrets.h"
#include "render/diff/printer.h"
#include "render/heading.h"
#include "render/objects.h"
#include "render/state.h"

namespace loam::render {
namespace {

// A state is printed as a diff in which nothing changes.
constexpr Manner state_manner{.symbols = false, .show_unchanged = true};

/// Empty after an error.
std::string stored_object_text(StoredObject& stored, const plan::Schemas& schemas,
                               const Options& options, Diagnostics& diagnostics) {
  if (!stored.decode(schemas, diagnostics)) return {};
  std::string out = fmt::format("# {}:", stored.address.text());
  if (!stored.deposed.empty()) {
    out += fmt::format(" (deposed object {})", stored.deposed);
  } else if (stored.object->tainted) {
    out += " (tainted)";
  }
  out += fmt::format("\n{} ", block_header(stored.address.resource));
  Value before = stored.value;
  Value after = stored.value;
  hide_copied_secrets(*stored.provider, stored.address.resource, before, after);
  DiffPrinter(out, options)
      .print(diff_block(Sides::of(before, after), *stored.schema.block), state_manner);
  out += '\n';
  return out;
}

/// As in OpenTofu, modules are set apart only within one that has objects of its own. `objects`
/// are sorted by module.
std::string_view gap_before(const std::vector<WrittenObject>& objects, std::size_t index) {
  const auto& steps = objects[index].address.module.steps;
  const auto& earlier = objects[index - 1].address.module.steps;
  if (steps == earlier) return "\n";
  address::ModuleInstance shared;
  shared.steps.assign(steps.begin(), std::ranges::mismatch(steps, earlier).in1);
  const auto module_of = [](const WrittenObject& each) -> auto& { return each.address.module; };
  return std::ranges::binary_search(objects, shared, {}, module_of) ? "\n\n" : "";
}

void append_outputs(std::string& out, const state::State& state, const Options& options) {
  out += "\n\nOutputs:\n\n";
  DiffPrinter printer(out, options);
  for (const auto& [name, output] : state.outputs) {
    const Value value = output.value.marked(output.sensitive ? Marks::sensitive : Marks::none);
    printer.print_member(diff_typed(Sides::of(value, value), value.type()), name, 0, state_manner);
  }
}

}  // namespace

std::string state_text(const state::State& state, const plan::Schemas& schemas,
                       const Options& options, Diagnostics& diagnostics) {
  if (state.empty()) return "The state file is empty. No resources are represented.\n";
  const auto write = [&](StoredObject& stored, Diagnostics& problems) {
    return stored_object_text(stored, schemas, options, problems);
  };
  std::vector<WrittenObject> objects = write_objects(state, write, diagnostics);
  std::ranges::stable_sort(objects, {},
                           [](const WrittenObject& each) -> auto& { return each.address.module; });
  std::string out;
  for (std::size_t i = 0; i < objects.size(); ++i) {
    if (i > 0) out += gap_before(objects, i);
    out += objects[i].text;
  }
  if (!state.outputs.empty()) append_outputs(out, state, options);
  return out;
}

std::string instance_text(const state::State& state, const address::Instance& address,
                          const plan::Schemas& schemas, const Options& options,
                          Diagnostics& diagnostics) {
  const state::Instance* instance = state.find(address);
  if (instance == nullptr || !instance->current) return {};
  StoredObject stored{.address = address,
                      .provider = &state.resources.at(address.whole()).provider.provider,
                      .object = instance->current.get()};
  return stored_object_text(stored, schemas, options, diagnostics);
}

}  // namespace loam::render

#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "base/diagnostic.h"
#include "plan/plan.h"

// Brings the objects of states and plans into the order and form in which they are shown.
namespace loam::render {

/// Points into a state.
struct StoredObject {
  address::Instance address;
  const address::Provider* provider = nullptr;
  std::string_view deposed;
  const state::Object* object = nullptr;
  schema::Schema schema;
  Value value;  // With the marks of the state and the schema; set by `decode`.

  /// False after adding an error.
  bool decode(const plan::Schemas& schemas, Diagnostics& diagnostics);
};

struct WrittenObject {
  address::Instance address;
  std::string text;
};

/// Gets an object that is not decoded yet, and a place for its problems.
using ObjectWriter = std::function<std::string(StoredObject&, Diagnostics&)>;

/// What `write` makes of each object, in the order for listing, on all cores. An instance's current
/// object precedes its deposed ones.
[[nodiscard]] std::vector<WrittenObject> write_objects(const state::State& state,
                                                       const ObjectWriter& write,
                                                       Diagnostics& diagnostics);

/// Sorts as `address::listed_before` does, and keeps the order of one instance's changes.
void sort_for_listing(std::vector<const plan::Change*>& changes);
[[nodiscard]] std::vector<const plan::Change*> listed_changes(
    const std::vector<plan::Change>& changes);

}  // namespace loam::render

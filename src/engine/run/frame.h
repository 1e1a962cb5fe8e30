#pragma once

#include <atomic>
#include <memory>
#include <mutex>
#include <optional>
#include <vector>

#include "engine/analysis/program.h"
#include "engine/run/expansion.h"

// The values of one run. A node writes its own part of each frame, and the order of the graph
// keeps readers away until it has; only what can be read earlier has a lock.
namespace loam::engine {

/// The instances of one resource in one module instance. Each can be read as soon as it is set.
class ResourceValues {
 public:
  /// Called once, before the rest. Every instance is unknown at first.
  void reset(Expansion expansion, Type type);
  [[nodiscard]] const Expansion& expansion() const { return expansion_; }

  void set(std::size_t position, Value value);
  [[nodiscard]] Value instance(std::size_t position) const;
  /// Built once, not per reference.
  [[nodiscard]] Value whole() const;

  // What has been planned for any of the instances.
  std::atomic<bool> has_change = false;
  std::atomic<bool> has_update = false;  // In place or by replacement.

 private:
  Expansion expansion_;
  mutable std::mutex mutex_;  // Guards the rest.
  std::vector<Value> values_;
  mutable std::optional<Value> whole_;
};

struct Frame;

struct CallValues {
  Expansion expansion;
  std::vector<Frame*> frames;      // One for each instance.
  Value whole = Value::unknown();  // Set when everything in the module has finished.
};

/// One instance of a module.
struct Frame {
  Frame(const Site& site, const Frame* parent, Iteration iteration);

  const Site& site;
  const Frame* parent;
  Iteration iteration;
  address::ModuleInstance address;

  // By the slots of the declarations.
  std::vector<Value> values;  // Variables, locals and outputs.
  std::vector<ResourceValues> resources;
  std::vector<CallValues> calls;

  /// The instance of a module below this one; null if it is not among those expanded.
  [[nodiscard]] Frame* descendant(const address::ModuleInstance& relative);
  /// The object of its outputs.
  [[nodiscard]] Value outputs() const;
};

}  // namespace loam::engine

#pragma once

#include <vector>

#include "engine/run/scope.h"

namespace loam::engine {

/// Where one resource instance lives in a run.
struct Slot {
  const Node* node = nullptr;
  Frame* frame = nullptr;
  std::size_t position = 0;

  [[nodiscard]] ResourceValues& values() const { return frame->resources[node->declaration->slot]; }
  [[nodiscard]] const Iteration& iteration() const {
    return values().expansion().instances[position];
  }
  [[nodiscard]] address::Instance address() const {
    return {frame->address, node->declaration->resource->address, iteration().key};
  }
  [[nodiscard]] ModuleScope scope(Run& run) const { return {run, *frame, &iteration()}; }
  void set(Value value) const { values().set(position, std::move(value)); }
};

/// Works out a resource's instances in every instance of its module. Their values are unknown.
[[nodiscard]] std::vector<Slot> expand_resource(Run& run, const Node& node,
                                                Diagnostics& diagnostics);

/// Gives a resource the instances and values that a state has, whatever its block asks for.
void recall_resource(Run& run, const Node& node, const state::State& state);

/// The planned change of an instance's current object, or null.
[[nodiscard]] const plan::Change* find_change(const plan::Plan& plan,
                                              const address::Instance& address);

/// Expands a resource, and gives its instances their planned values, or else their stored ones.
void recall_planned(Run& run, const Node& node, const plan::Plan& plan, Diagnostics& diagnostics);

/// Nothing if the resource has not been expanded, or has no such instance.
[[nodiscard]] std::optional<Slot> find_slot(Run& run, const Node& node,
                                            const address::Instance& address);

}  // namespace loam::engine

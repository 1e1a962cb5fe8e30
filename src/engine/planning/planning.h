#pragma once

#include <atomic>
#include <optional>
#include <string>
#include <vector>

#include "engine/analysis/selection.h"
#include "engine/instance/instances.h"
#include "engine/instance/refresh.h"
#include "engine/planning/draft.h"
#include "engine/planning/imports.h"
#include "engine/planning/moves.h"

namespace loam::engine {

/// What the instances of one planning pass share.
struct Planning {
  Run& run;
  const PlanOptions& options;
  const Selection& selection;
  const state::State& stored;  // After moves. Never changed.
  const Moves& moves;
  Draft draft;
  Imports imports;
  std::vector<std::atomic<bool>> changing;  // By node: some instance has a change.
  std::atomic<std::uint64_t> unread_objects = 0;

  [[nodiscard]] bool plans_changes() const { return options.mode != plan::Mode::refresh_only; }
  [[nodiscard]] std::optional<address::Instance> moved_from(const address::Instance& address) const;
  /// Adds a change, and notes it for the data sources and triggers that look for one.
  void add(const Subject& subject, plan::Change change);
};

/// One object of a state.
struct StoredObject {
  address::Instance address;
  std::string deposed;
  const state::Resource* resource = nullptr;
  const state::Instance* instance = nullptr;
  state::ObjectPtr object;
  const Node* node = nullptr;  // Its resource block, if it has one.

  [[nodiscard]] NodeId provider_node(const Program& program) const;
  /// The stored key, unless its block has gone over to a configuration without `for_each`.
  [[nodiscard]] address::InstanceKey provider_key(const Program& program) const;
};
[[nodiscard]] std::vector<StoredObject> list_objects(const Program& program,
                                                     const state::State& state);

/// Brings the subject's stored object to its present type and schema.
[[nodiscard]] std::optional<Prior> load_previous(Planning& planning, Subject& subject,
                                                 const state::Object& stored);
/// Refreshes what `load_previous` gave, if `reads`, and notes its drift.
[[nodiscard]] std::optional<Prior> load_prior(Planning& planning, Subject& subject,
                                              const Prior& previous, bool reads);

/// The life of one instance that the configuration has.
void plan_managed(Planning& planning, const Slot& slot, Diagnostics& diagnostics);
/// Of a data source or an ephemeral resource. `blockers` are from `read_blockers`.
void plan_read(Planning& planning, const Slot& slot, const std::vector<NodeId>& blockers,
               Diagnostics& diagnostics);
/// Of an object that is deposed, or that the configuration no longer has.
void plan_leftover(Planning& planning, const StoredObject& leftover, Diagnostics& diagnostics);

}  // namespace loam::engine

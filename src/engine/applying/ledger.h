#pragma once

#include <functional>
#include <mutex>

#include "engine/instance/subject.h"

namespace loam::engine {

/// The state during an apply. Every change goes to the sink as it is made. Thread-safe.
class Ledger {
 public:
  Ledger(state::State state, state::Sink& sink) : state_(std::move(state)), sink_(sink) {}

  /// The current object, or the deposed one of a key. Null if there is none.
  [[nodiscard]] state::ObjectPtr find(const address::Instance& address,
                                      const std::string& deposed) const;

  /// Makes an intent durable. False, with the run halted, if that fails.
  bool intend(Subject& subject, const state::Intent& intent);
  /// Changes the subject's instance. If the sink fails the run is halted, but the change is kept.
  void update(Subject& subject, const state::Intent* finished,
              const std::function<void(state::Instance&)>& change);

  [[nodiscard]] state::State take() { return std::move(state_); }

 private:
  mutable std::mutex mutex_;
  state::State state_;
  state::Sink& sink_;
};

}  // namespace loam::engine

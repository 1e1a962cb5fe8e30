#pragma once

#include <cstdint>
#include <string>

#include "state/state.h"

namespace loam::state {

/// A change that a provider is about to be asked for.
struct Intent {
  enum class Kind : std::uint8_t { create, update, destroy };
  Kind kind = Kind::create;
  address::Instance address;
  std::string deposed;  // The key, if it concerns a deposed object.
};

/// Hears of an apply's work as it happens, so that a crash loses none of it. Thread-safe.
/// Each call throws if it cannot keep what it is told; the engine then starts nothing new.
class Sink {
 public:
  virtual ~Sink() = default;

  /// The state that later records build on. Called once, first.
  virtual void begin(const State& state) = 0;
  /// Returns once the intent is durable.
  virtual void intend(const Intent& intent) = 0;
  /// The whole of an instance as it now is. `finished` is the intent that this settles, or null.
  virtual void record(const address::Instance& address, const address::ProviderConfig& provider,
                      const Instance& instance, const Intent* finished) = 0;
};

}  // namespace loam::state

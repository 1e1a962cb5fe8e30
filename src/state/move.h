#pragma once

#include <string>
#include <vector>

#include "address/target.h"
#include "base/diagnostic.h"
#include "state/state.h"

namespace loam::state {

/// The addresses of an instance, a resource or one module without its children.
struct Moved {
  std::string from;
  std::string to;
  friend bool operator==(const Moved&, const Moved&) = default;
};

/// `state mv`. `source` and `destination` may be the same state. Stored dependencies follow the new
/// names, so that objects are still destroyed in order. After an error nothing has changed.
std::vector<Moved> move_objects(State& source, State& destination, const address::Target& from,
                                const address::Target& to, Diagnostics& diagnostics);

}  // namespace loam::state

#include "state/objects.h"

namespace loam::state {

ObjectPtr find_object(const State& state, const address::Instance& address,
                      const std::string& deposed) {
  const Instance* instance = state.find(address);
  if (!instance) return nullptr;
  if (deposed.empty()) return instance->current;
  const auto found = instance->deposed.find(deposed);
  return found == instance->deposed.end() ? nullptr : found->second;
}

}  // namespace loam::state

#include "backend/recovery.h"

#include "state/format.h"

namespace loam::backend {

Salvage salvage(const state::State& stored, const Replay& journal) {
  Salvage result{stored};
  if (!journal.state) return result;
  for (const address::Instance& address : journal.ledger.touched) {
    if (address.resource.mode != address::Mode::managed) continue;
    const state::Instance* theirs = stored.find(address);
    const state::Instance* ours = journal.state->find(address);
    if (ours == nullptr || theirs != nullptr) {
      const bool agree =
          theirs == nullptr || (ours != nullptr && state::same_instance(*ours, *theirs));
      if (!agree) result.disputed.push_back(address);
      continue;
    }
    const address::ProviderConfig& provider = journal.state->resources.at(address.whole()).provider;
    const auto siblings = stored.resources.find(address.whole());
    if (siblings != stored.resources.end() && siblings->second.provider != provider) {
      result.disputed.push_back(address);
    } else {
      result.state.put(address, provider, *ours);
      result.restored.push_back(address);
    }
  }
  return result;
}

}  // namespace loam::backend

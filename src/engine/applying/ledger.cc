#include "engine/applying/ledger.h"

#include <exception>

#include "state/objects.h"

namespace loam::engine {
namespace {

void halt_for(Subject& subject, const std::exception& problem) {
  subject.run.halted = true;
  subject.diagnostics.error("journal-failed"_code, "Failed to record progress")
      .because(std::string("No more operations were started, since a crash would lose them: ") +
               problem.what())
      .fix("Free some space or mend the permissions, then apply again.");
}

/// Objects of the built-in provider exist only in the state, so none can be left behind.
bool is_real(const Subject& subject) {
  return !subject.provider_node->provider_config.provider.is_builtin();
}

}  // namespace

state::ObjectPtr Ledger::find(const address::Instance& address, const std::string& deposed) const {
  const std::scoped_lock lock(mutex_);
  return state::find_object(state_, address, deposed);
}

bool Ledger::intend(Subject& subject, const state::Intent& intent) {
  try {
    if (is_real(subject)) sink_.intend(intent);
    return true;
  } catch (const std::exception& problem) {
    halt_for(subject, problem);
    return false;
  }
}

void Ledger::update(Subject& subject, const state::Intent* finished,
                    const std::function<void(state::Instance&)>& change) {
  const address::ProviderConfig& provider = subject.provider_node->provider_config;
  const std::scoped_lock lock(mutex_);
  const state::Instance* before = state_.find(subject.address);
  state::Instance instance = before ? *before : state::Instance{};
  instance.provider_key = subject.provider_key;
  change(instance);
  state_.put(subject.address, provider, instance);
  try {
    sink_.record(subject.address, provider, instance, is_real(subject) ? finished : nullptr);
  } catch (const std::exception& problem) {
    halt_for(subject, problem);
  }
}

}  // namespace loam::engine

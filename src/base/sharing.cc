#include "base/sharing.h"

#include <cstddef>
#include <mutex>
#include <unordered_map>

namespace loam {
namespace {

struct SharedSlots {
  std::mutex mutex;  // Guards the rest.
  std::size_t users = 0;
  std::unordered_map<std::string, std::shared_ptr<void>> by_key;
};

SharedSlots& shared_slots() {
  static SharedSlots slots;
  return slots;
}

}  // namespace

Sharing::Sharing() {
  const std::lock_guard lock(shared_slots().mutex);
  ++shared_slots().users;
}

Sharing::~Sharing() {
  const std::lock_guard lock(shared_slots().mutex);
  if (--shared_slots().users == 0) shared_slots().by_key.clear();
}

bool Sharing::is_on() {
  const std::lock_guard lock(shared_slots().mutex);
  return shared_slots().users != 0;
}

std::shared_ptr<void> Sharing::find_or_add(const std::string& key,
                                           const std::function<std::shared_ptr<void>()>& make) {
  const std::lock_guard lock(shared_slots().mutex);
  if (shared_slots().users == 0) return make();
  std::shared_ptr<void>& slot = shared_slots().by_key[key];
  if (!slot) slot = make();
  return slot;
}

}  // namespace loam

#include "server/service/states.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstring>
#include <utility>

#include "base/hash.h"
#include "base/json.h"
#include "base/version.h"
#include "server/model/names.h"
#include "server/service/lifecycle.h"
#include "server/store/blobs.h"
#include "server/store/tables.h"

namespace loam::server {
namespace {

/// Infrastructure Manager's are positive 64-bit numbers.
std::string new_lock_id() {
  std::uint64_t number = 0;
  std::memcpy(&number, random_bytes(sizeof number).data(), sizeof number);
  return std::to_string(number >> 1U | 1U);
}

[[noreturn]] void refuse_as_locked(const std::string& name, const Lock& lock) {
  throw Refusal(Refusal::Code::aborted,
                fmt::format("{} is locked by {}, with the lock id {}. Wait until it is unlocked.",
                            name, lock.who, lock.lock_id));
}

/// The deployment, for the holder of its lock. No id stands for no lock.
Deployment held_deployment(const Call& call, const std::string& name, const std::string& lock_id) {
  require_role(call.caller, Role::applier);
  auto deployment = require<Deployment>(call.tx, name);
  const std::optional<Lock> lock = current_lock(call.tx, deployment);
  if (deployment.lock && !lock_id.empty() && deployment.lock->lock_id != lock_id) {
    throw Refusal(Refusal::Code::aborted,
                  fmt::format("{} is locked by {}, with the lock id {}, not with the one given.",
                              name, deployment.lock->who, deployment.lock->lock_id));
  }
  if (lock && (!deployment.lock || lock->lock_id != lock_id)) refuse_as_locked(name, *lock);
  if (!lock && !lock_id.empty()) {
    refuse_for_now(fmt::format("{} is not locked. Lock it, and use that lock's id.", name));
  }
  return deployment;
}

void store_lock(Transaction& tx, Deployment& deployment, std::optional<Lock> lock) {
  deployment.lock = std::move(lock);
  for (Job& job : revision_jobs(tx, deployment.name)) {
    job.held = deployment.lock.has_value();
    put_job(tx, job);
  }
  settle_deployment(tx, deployment);
}

/// An encrypted state passes too, as its envelope has a lineage.
void check_is_state(std::string_view state) {
  const Expected<JsonDocument> document = JsonDocument::parse(state);
  if (!document || document->root()["lineage"].kind() != JsonKind::string) {
    throw Refusal(Refusal::Code::invalid_argument,
                  "This is not a state, or only part of one. Send what `loam state pull` prints.");
  }
}

void store_persons_state(Transaction& tx, Deployment& deployment, const std::string& unit,
                         std::string_view state) {
  put_blob(tx, {deployment.name, Blob::state, unit}, state);
  deployment.may_own_objects = true;
  outdate_plans(tx, deployment);
}

}  // namespace

std::optional<Lock> current_lock(Transaction& tx, const Deployment& deployment) {
  if (deployment.lock) return deployment.lock;
  for (const Job& job : revision_jobs(tx, deployment.name)) {
    if (job.status != Job::Status::running) continue;
    return Lock{.lock_id = id_of(job.operation),
                .operation = "OperationTypeApply",
                .info = "Cancel the revision to end this lock.",
                .who = "revision " + id_of(job.run),
                .version = std::string(compatible_version),
                .create_time = require<Operation>(tx, job.operation).metadata.create_time};
  }
  return std::nullopt;
}

Operation lock_deployment(const Call& call, const std::string& name, Lock lock) {
  require_role(call.caller, Role::applier);
  auto deployment = require<Deployment>(call.tx, name);
  const std::optional<Lock> held = current_lock(call.tx, deployment);
  // A client whose answer was lost asks again with the same id.
  if (held && (!deployment.lock || held->lock_id != lock.lock_id)) refuse_as_locked(name, *held);
  if (lock.lock_id.empty()) lock.lock_id = new_lock_id();
  if (lock.who.empty()) lock.who = call.caller.name;
  if (lock.create_time == Time()) lock.create_time = call.tx.now();
  audit(call.tx, call.caller.name, "deployments.lock", name, lock.lock_id);
  store_lock(call.tx, deployment, std::move(lock));
  return instant_operation(call.tx, "lock", deployment);
}

Operation unlock_deployment(const Call& call, const std::string& name, const std::string& lock_id) {
  Deployment deployment = held_deployment(call, name, lock_id);
  for (const std::string& unit : blob_parts(call.tx, name, Blob::draft_state)) {
    store_persons_state(call.tx, deployment, unit,
                        *find_blob(call.tx, {name, Blob::draft_state, unit}));
  }
  erase_blobs(call.tx, name, Blob::draft_state);
  audit(call.tx, call.caller.name, "deployments.unlock", name, lock_id);
  store_lock(call.tx, deployment, std::nullopt);
  return instant_operation(call.tx, "unlock", deployment);
}

std::optional<std::string> export_state(const Call& call, const std::string& owner,
                                        const std::string& unit, bool draft) {
  require_role(call.caller, Role::applier);
  if (!find<Revision>(call.tx, owner)) static_cast<void>(require<Deployment>(call.tx, owner));
  audit(call.tx, call.caller.name, "states.read", owner, unit);
  return find_blob(call.tx, {owner, draft ? Blob::draft_state : Blob::state, unit});
}

void import_state(const Call& call, const std::string& name, const std::string& unit,
                  const std::string& lock_id, std::string_view state) {
  if (!held_deployment(call, name, lock_id).lock) {
    refuse_for_now(fmt::format("A state is imported under a lock. Lock {} first.", name));
  }
  check_is_state(state);
  put_blob(call.tx, {name, Blob::draft_state, unit}, state);
  audit(call.tx, call.caller.name, "states.import", name, unit);
}

void replace_state(const Call& call, const std::string& name, const std::string& unit,
                   const std::string& lock_id, std::string_view state) {
  Deployment deployment = held_deployment(call, name, lock_id);
  check_is_state(state);
  store_persons_state(call.tx, deployment, unit, state);
  settle_deployment(call.tx, deployment);
  audit(call.tx, call.caller.name, "states.write", name, unit);
}

void delete_state(const Call& call, const std::string& name, const std::string& unit,
                  const std::string& lock_id) {
  Deployment deployment = held_deployment(call, name, lock_id);
  erase_blob(call.tx, {name, Blob::state, unit});
  erase_blob(call.tx, {name, Blob::draft_state, unit});
  outdate_plans(call.tx, deployment);
  settle_deployment(call.tx, deployment);
  audit(call.tx, call.caller.name, "states.delete", name, unit);
}

}  // namespace loam::server

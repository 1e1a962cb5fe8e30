#include "server/service/upkeep.h"

#include <algorithm>

#include "server/model/codec.h"
#include "server/model/names.h"
#include "server/service/lifecycle.h"
#include "server/service/previews.h"
#include "server/store/blobs.h"
#include "server/store/notes.h"
#include "server/store/tables.h"

namespace loam::server {
namespace {

constexpr std::chrono::days upload_lifetime{1};
constexpr std::chrono::days record_lifetime{30};

bool is_due_for_check(const Deployment& deployment, Time now) {
  return deployment.drift_check_interval.count() > 0 && deployment.next_drift_check <= now &&
         deployment.state == Deployment::State::active && !deployment.lock;
}

bool is_being_checked(Transaction& tx, const std::string& deployment) {
  const std::string creating(name_of(Preview::State::creating));
  return std::ranges::any_of(list<Preview>(tx, {.deployment = deployment, .state = creating}),
                             &Preview::drift_check);
}

void start_drift_check(const Call& call, const std::string& name) {
  std::optional<Deployment> deployment = find<Deployment>(call.tx, name);
  if (!deployment || !is_due_for_check(*deployment, call.tx.now())) return;
  deployment->next_drift_check = call.tx.now() + deployment->drift_check_interval;
  if (!is_being_checked(call.tx, name)) {
    const auto applied = require<Revision>(call.tx, deployment->applied_revision);
    Preview check;
    check.terraform_blueprint = applied.terraform_blueprint;
    check.commit = applied.commit;
    check.deployment = name;
    check.drift_check = true;
    try {
      create_preview(call, location_of(name), random_id("drift"), check);
    } catch (const Refusal&) {
      // Its repository is no longer allowed, say.
      deployment->drift = Drift{.state = Drift::State::check_failed, .check_time = call.tx.now()};
    }
  }
  put(call.tx, *deployment);
}

void expire_preview(Transaction& tx, const std::string& name) {
  const std::optional<Preview> preview = find<Preview>(tx, name);
  if (preview && revision_jobs(tx, preview->deployment).empty()) remove_preview(tx, *preview);
}

void expire_operation(Transaction& tx, const std::string& name) {
  const std::optional<Operation> operation = find<Operation>(tx, name);
  if (!operation || !operation->done) return;
  erase<Operation>(tx, name);
  const std::string& target = operation->metadata.target;
  if (!find<Deployment>(tx, target)) remove_revisions(tx, target);
}

}  // namespace

void start_drift_checks(Store& store, const Policy& policy) {
  std::vector<std::string> due;
  store.read([&](Transaction& tx) {
    scan<Deployment>(tx, {}, [&](const Deployment& deployment, std::int64_t) {
      if (is_due_for_check(deployment, tx.now())) due.push_back(deployment.name);
      return true;
    });
  });
  for (const std::string& name : due) {
    store.write([&](Transaction& tx) {
      start_drift_check({tx, policy, {"scheduler", Role::applier}}, name);
    });
  }
}

void remove_expired(Store& store) {
  std::vector<std::string> previews;
  std::vector<std::string> operations;
  store.write([&](Transaction& tx) {
    erase_expired_notes(tx);
    erase_uploads_before(tx, tx.now() - upload_lifetime);
    previews = untouched_since<Preview>(tx, tx.now() - record_lifetime);
    operations = untouched_since<Operation>(tx, tx.now() - record_lifetime);
  });
  // One transaction each, so that other writers get their turns.
  for (const std::string& name : previews) {
    store.write([&](Transaction& tx) { expire_preview(tx, name); });
  }
  for (const std::string& name : operations) {
    store.write([&](Transaction& tx) { expire_operation(tx, name); });
  }
}

}  // namespace loam::server

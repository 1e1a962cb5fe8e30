#pragma once

#include <memory>
#include <string>

#include "server/model/codec.h"
#include "server/service/deployments.h"
#include "server/service/operations.h"
#include "server/service/previews.h"
#include "server/service/queue.h"
#include "server/service/states.h"
#include "server/store/blobs.h"
#include "server/store/tables.h"
#include "server_support/database.h"
#include "support/failure.h"

namespace loam::server {

/// Plays both the callers and the workers of a deployment "web".
class ServiceFixture : public test::DatabaseTest {
 protected:
  static inline const std::string location = "projects/p/locations/l";
  static inline const std::string web = location + "/deployments/web";
  static constexpr const char* some_state = R"({"lineage": "a", "serial": 1})";

  void SetUp() override {
    DatabaseTest::SetUp();
    if (!IsSkipped()) open_store();
  }
  virtual void open_store() { store = std::make_unique<Store>(store_options); }

  /// Calls a function of the service as `role`.
  template <typename Function, typename... Arguments>
  auto call(Function function, const Arguments&... arguments) {
    return store->write([&](Transaction& tx) {
      return function(Call{tx, policy, {"tester", role}}, arguments...);
    });
  }
  /// Calls a function that takes a transaction.
  template <typename Function, typename... Arguments>
  auto work(Function function, const Arguments&... arguments) {
    return store->write([&](Transaction& tx) { return function(tx, arguments...); });
  }
  template <typename Record>
  Record get(const std::string& name) {
    return work(require<Record>, name);
  }

  /// `more` is further members of a request, each after a comma.
  static Deployment wanted(const std::string& more = {}) {
    return from_json<Deployment>(
        R"({"terraformBlueprint": {"gitSource": {"repo": "/git/a"}})" + more + "}", Form::request);
  }
  Operation create(const std::string& more = {}, const std::string& id = "web") {
    return call(create_deployment, location, id, wanted(more));
  }
  Operation update(const std::string& more = {}, const std::vector<std::string>& mask = {}) {
    return call(update_deployment, web, wanted(more), mask);
  }
  std::optional<Operation> merge(const std::string& commit, const std::string& preview = {}) {
    return call(apply_commit, web, Trigger{"github", "a/b", 1, commit}, preview);
  }
  Operation preview(const std::string& id, const std::string& json = R"({"deployment": "web"})") {
    return call(create_preview, location, id, from_json<Preview>(json, Form::stored));
  }

  std::optional<Lease> claim(std::chrono::milliseconds time = std::chrono::hours(1)) {
    return work(claim_work, std::string("worker"), std::string(), time);
  }
  void expire(const Lease& lease) { work(renew_lease, lease, std::chrono::milliseconds(0)); }
  bool begin(const Lease& lease) { return work(begin_applying, lease, get<Revision>(lease.run)); }
  void finish(const Lease& lease, const std::string& error_code = {}) {
    if (lease.task == Lease::Task::preview) {
      auto record = get<Preview>(lease.run);
      record.error_code = error_code;
      record.basis = PlanBasis{"source", "settings", get<Deployment>(web).state_version};
      return work(finish_preview, lease, record);
    }
    auto record = get<Revision>(lease.run);
    record.error_code = error_code;
    work(finish_revision, lease, record);
  }
  /// Takes the next run to its successful end, and gives its name.
  std::string run_next() {
    const Lease lease = claim().value();
    if (lease.task == Lease::Task::revision) {
      begin(lease);
      work(store_leased_state, lease, std::string(), lease.run);
    }
    finish(lease);
    return lease.run;
  }
  void deploy(const std::string& more = {}) {
    create(more);
    run_next();
  }

  std::unique_ptr<Store> store;
  Policy policy{{"/git/*"}};
  Role role = Role::applier;
};

}  // namespace loam::server

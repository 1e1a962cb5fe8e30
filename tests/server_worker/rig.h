#pragma once

#include <deque>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "server/service/deployments.h"
#include "server/store/blobs.h"
#include "server/store/tables.h"
#include "server_support/database.h"
#include "server_support/running_server.h"
#include "server_support/worker_process.h"

namespace loam::server::worker {

inline const std::string location = "projects/p/locations/l";
inline const std::string app = location + "/deployments/app";

/// Declares the tests' provider, and `var.out`.
inline const std::string preamble = R"(
terraform {
  required_providers {
    test = { source = "example.com/loam/test" }
  }
}
variable "out" {}
)";

/// A store, a repository and real workers, driven through the service.
class Rig : public test::DatabaseTest {
 protected:
  void SetUp() override;
  void TearDown() override;

  test::WorkerProcess& start_worker(std::vector<std::string> flags = {},
                                    Environment environment = {});
  /// Whether the system lets the first worker confine its runs.
  [[nodiscard]] bool is_confining();

  template <typename Body>
  auto as_admin(const Body& body) {
    return store->write(
        [&](Transaction& tx) { return body(Call{tx, policy_, {"tester", Role::admin}}); });
  }

  /// The folder `infra` of the repository, with the folder `out` as the input of that name.
  [[nodiscard]] Deployment wanted() const;
  Operation create(const Deployment& deployment, const std::string& id = "app");
  Operation update();
  Operation start_preview(const Preview& preview);
  /// Of `app`, at a commit or else at its branch.
  Preview preview(const std::string& commit = {});
  Revision merge(const std::string& commit, const std::string& preview);
  /// These wait until it has ended or waits for approval.
  Revision revision_of(const Operation& operation);
  Preview preview_of(const Operation& operation);

  [[nodiscard]] std::string log_of(const std::string& run);
  [[nodiscard]] std::string blob(const std::string& owner, Blob kind, const std::string& unit = {});
  /// "ADDRESS STATE" for each, joined by commas.
  [[nodiscard]] std::string resources_of(const Revision& revision);
  [[nodiscard]] std::string out(std::string_view name) const;
  /// Until the provider has been asked to sleep, or a provisioner has made the file `started`.
  void await_pause() const;

  std::optional<Store> store;
  test::GitRepository repository;
  std::deque<test::WorkerProcess> workers;

 private:
  void await(const Operation& operation);

  Policy policy_{{"*"}};
};

[[nodiscard]] ::testing::AssertionResult holds(std::string_view text, std::string_view part);

}  // namespace loam::server::worker

/// For what does not depend on the database.
#define LOAM_ON_SQLITE(Suite)                                                          \
  INSTANTIATE_TEST_SUITE_P(On, Suite, ::testing::Values(::loam::test::Engine::sqlite), \
                           ::loam::test::engine_name)

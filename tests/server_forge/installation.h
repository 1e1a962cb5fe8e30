#pragma once

#include <gtest/gtest.h>

#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "base/thread.h"
#include "server/forge/forges.h"
#include "server/log.h"
#include "server_forge/forge_mock.h"
#include "server_support/running_server.h"

namespace loam::test {

/// The service and its chores in this process, on each forge's mock. The test plays the worker.
/// The repository starts with the folders envs/dev, envs/prod and modules/site, and with a
/// deployment of each of the first two that has been applied. Only `dev` uses the module.
class Installation : public testing::TestWithParam<const char*> {
 protected:
  Installation();
  ~Installation() override;

  [[nodiscard]] static std::string name_of(const std::string& deployment);
  void add_deployment(const std::string& id,
                      const std::function<void(server::Deployment&)>& change);

  /// Gives the answer's status.
  int deliver(const Delivery& delivery);
  /// Delivers what is new, and waits until no chore is left.
  void settle();
  /// Settles, ends every queued run as a worker would, and settles again.
  void work();

  /// Those that webhooks caused, oldest first. Each is "DEPLOYMENT COMMIT STATE".
  [[nodiscard]] std::vector<std::string> previews();
  /// The same, but each is "COMMIT reviewed as COMMIT" or "COMMIT unreviewed".
  [[nodiscard]] std::vector<std::string> revisions(const std::string& deployment);
  [[nodiscard]] std::string logged();

  ForgeMock forge;
  TemporaryDirectory folder;
  server::Store store;
  server::Policy policy;
  std::string run_error;  // If it is set, runs fail with it.

 private:
  bool work_once(server::Transaction& tx);

  std::mutex log_mutex_;
  std::string log_text_;
  server::Log log_;
  server::forge::Forges forges_;
  Cancellation stop_;
  std::optional<Thread> chores_;
};

using Lines = std::vector<std::string>;

[[nodiscard]] testing::AssertionResult holds(const std::string& text, const std::string& part);

}  // namespace loam::test

#define LOAM_ON_BOTH_FORGES(Suite)                                         \
  INSTANTIATE_TEST_SUITE_P(On, Suite, testing::Values("github", "gitlab"), \
                           [](const auto& each) { return std::string(each.param); })

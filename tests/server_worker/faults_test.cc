#include <fmt/core.h>

#include <csignal>
#include <mutex>

#include "base/os/files.h"
#include "base/os/locks.h"
#include "http_server/http_server.h"
#include "server_worker/rig.h"

namespace loam::server::worker {
namespace {

/// Short, yet long enough to be renewed on a busy machine.
constexpr const char* short_lease = "-lease=6s";

/// `done` is made, `slow` never ends, and `later` waits for that.
const std::string hanging_apply = preamble + R"(
resource "test_file" "done" { path = "${var.out}/done" }
resource "test_file" "slow" {
  path       = "${var.out}/slow"
  on_apply   = "sleep"
  depends_on = [test_file.done]
}
resource "test_file" "later" {
  path       = "${var.out}/later"
  depends_on = [test_file.slow]
})";

/// Its provisioner leaves a daemon that holds `alive`, and ends once there is a file `go`.
const std::string gated_apply = preamble + R"(
resource "terraform_data" "gate" {
  provisioner "local-exec" {
    working_dir = var.out
    command     = <<-SCRIPT
      setsid flock alive sh -c 'touch started; sleep 600' >/dev/null 2>&1 &
      until [ -e go ]; do sleep 0.1; done
    SCRIPT
  }
}
resource "test_file" "later" {
  path       = "${var.out}/later"
  depends_on = [terraform_data.gate]
})";

/// An `http` backend whose lock outlives its holder.
class OwnBackend {
 public:
  [[nodiscard]] std::string block() const {
    return fmt::format(R"(
terraform {{
  backend "http" {{
    address        = "{0}"
    lock_address   = "{0}"
    unlock_address = "{0}"
  }}
}})",
                       server_.url("/state"));
  }
  [[nodiscard]] std::string state() {
    const std::lock_guard lock(mutex_);
    return state_;
  }
  /// Until then it stores nothing, so only the journal has the results.
  void accept_writes() {
    const std::lock_guard lock(mutex_);
    accepts_writes_ = true;
  }
  void force_unlock() {
    const std::lock_guard lock(mutex_);
    holder_.clear();
  }

 private:
  test::HttpReply answer(const test::HttpRequest& request) {
    const std::lock_guard lock(mutex_);
    if (request.method == "GET") return {state_.empty() ? 404 : 200, state_};
    if (request.method == "LOCK" && !holder_.empty()) return {423, holder_};
    if (request.method == "POST" && !accepts_writes_) return {403};
    (request.method == "POST" ? state_ : holder_) = request.method == "UNLOCK" ? "" : request.body;
    return {};
  }

  std::mutex mutex_;
  std::string state_;
  std::string holder_;
  bool accepts_writes_ = false;
  test::HttpServer server_{[this](const test::HttpRequest& request) { return answer(request); }};
};

class Faults : public Rig {
 protected:
  Operation start_apply(const std::string& configuration) {
    repository.commit({{"infra/main.tf", configuration}});
    Operation operation = create(wanted());
    await_pause();
    return operation;
  }

  /// The next worker has another folder, so nothing of the first one's can help it.
  void lose_machine() {
    workers.front().send_signal(SIGKILL);
    workers.front().wait();
    ASSERT_TRUE(os::rename_file(store_options.data_directory + "/work", folder.path("lost")));
    start_worker();
  }

  void await_end_of_daemon() const {
    const Descriptor alive = os::open_to_read(out("alive"));
    test::wait_until("the daemon's end", [&] { return os::try_only_lease(alive.get()); });
  }

  static void expect_slow_in_flight(const Revision& revision) {
    EXPECT_EQ(revision.error_code, "WORKER_LOST");
    ASSERT_EQ(revision.in_flight.size(), 1U);
    EXPECT_EQ(revision.in_flight[0].address, "test_file.slow");
    EXPECT_TRUE(holds(revision.state_detail, "create test_file.slow"));
  }
};
LOAM_ON_BOTH_DATABASES(Faults);

TEST_P(Faults, AKilledWorkersResultsAreRecoveredAndNothingIsRerun) {
  start_worker({short_lease});
  const Operation operation = start_apply(hanging_apply);
  lose_machine();
  const Revision lost = revision_of(operation);
  expect_slow_in_flight(lost);
  EXPECT_EQ(resources_of(lost),
            "test_file.done RECONCILED, test_file.later PLANNED, test_file.slow IN_PROGRESS");
  EXPECT_TRUE(holds(blob(app, Blob::state), R"("name":"done")"));
  EXPECT_EQ(file_kind(out("later")), FileKind::missing);
  EXPECT_EQ(preview().counts.value().add, 2);
}

TEST_P(Faults, AStoppedWorkersRunEndsAndItWritesNothingOnceItWakes) {
  const test::WorkerProcess& stopped = start_worker({short_lease});
  const Operation operation = start_apply(gated_apply);
  // Not in the middle of a write, which with SQLite would hold up everyone.
  store->write([&](Transaction&) {
    stopped.send_signal(SIGSTOP);
    test::wait_until("it to stop", [&] {
      return bool(holds(read_file(fmt::format("/proc/{}/status", stopped.id())), "T (stopped)"));
    });
  });
  start_worker();
  await_end_of_daemon();
  const Revision lost = revision_of(operation);
  EXPECT_EQ(lost.error_code, "WORKER_LOST");
  const std::string state = blob(app, Blob::state);

  replace_file(out("go"), "");
  stopped.send_signal(SIGCONT);
  test::wait_until("it to give up", [&] { return bool(holds(stopped.output(), "run.abandoned")); });
  EXPECT_EQ(revision_of(operation).update_time, lost.update_time);
  EXPECT_EQ(blob(app, Blob::state), state);
  EXPECT_EQ(file_kind(out("later")), FileKind::missing);
}

using OtherFaults = Faults;
LOAM_ON_SQLITE(OtherFaults);

TEST_P(OtherFaults, AnOwnBackendsLockIsNotBrokenAndItsJournalWaits) {
  OwnBackend backend;
  start_worker({short_lease});
  const Operation operation = start_apply(hanging_apply + backend.block());
  lose_machine();
  backend.accept_writes();
  const Revision lost = revision_of(operation);
  expect_slow_in_flight(lost);
  EXPECT_TRUE(holds(lost.state_detail, "loam force-unlock "));
  EXPECT_EQ(backend.state(), "");

  backend.force_unlock();
  repository.commit({{"infra/main.tf", preamble + backend.block() + R"(
resource "test_file" "done" { path = "${var.out}/done" })"}});
  const Revision next = revision_of(update());
  EXPECT_EQ(next.state, Revision::State::applied);
  EXPECT_EQ(next.counts.value().add, 0);
  EXPECT_TRUE(holds(backend.state(), R"("name":"done")"));
}

TEST_P(OtherFaults, AJournalIsReplayedIntoAnOwnBackendWhoseLockIsFree) {
  OwnBackend backend;
  start_worker({short_lease});
  const Operation operation = start_apply(hanging_apply + backend.block());
  lose_machine();
  backend.accept_writes();
  backend.force_unlock();
  const Revision lost = revision_of(operation);
  expect_slow_in_flight(lost);
  EXPECT_TRUE(holds(resources_of(lost), "test_file.done RECONCILED"));
  EXPECT_TRUE(holds(backend.state(), R"("name":"done")"));
}

TEST_P(OtherFaults, AnEncryptedJournalIsRecoveredWithTheConfiguration) {
  start_worker({short_lease});
  const Operation operation = start_apply(hanging_apply + R"(
terraform {
  encryption {
    key_provider "pbkdf2" "k" {
      passphrase = "a long enough passphrase"
      iterations = 200000
    }
    method "aes_gcm" "m" { keys = key_provider.pbkdf2.k }
    state { method = method.aes_gcm.m }
  }
})");
  lose_machine();
  expect_slow_in_flight(revision_of(operation));
  EXPECT_EQ(preview().counts.value().add, 2);
}

TEST_P(OtherFaults, AnUnconfinedRunDiesWithItsWorkerToo) {
  test::WorkerProcess& worker = start_worker({"-isolation=off"});
  start_apply(gated_apply);
  worker.send_signal(SIGKILL);
  await_end_of_daemon();
  EXPECT_EQ(file_kind(out("later")), FileKind::missing);
}

TEST_P(OtherFaults, AShutdownLetsAnApplyFinish) {
  test::WorkerProcess& worker = start_worker();
  const Operation operation = start_apply(gated_apply);
  worker.send_signal(SIGTERM);
  replace_file(out("go"), "");
  EXPECT_TRUE(worker.wait().succeeded());
  EXPECT_EQ(revision_of(operation).state, Revision::State::applied);
  await_end_of_daemon();
}

TEST_P(OtherFaults, AShutdownHandsBackWhatIsPlanningAndATimeLimitEndsIt) {
  test::WorkerProcess& first = start_worker({"-grace=1s", "-lease=1h"});
  const Operation operation = start_apply(preamble + R"(
resource "test_file" "a" {
  path    = "a"
  on_plan = "sleep"
})");
  first.send_signal(SIGTERM);
  EXPECT_TRUE(first.wait().succeeded());
  start_worker({"-run-timeout=2s", "-grace=1s"});
  EXPECT_EQ(revision_of(operation).error_code, "TIMED_OUT");
}

}  // namespace
}  // namespace loam::server::worker

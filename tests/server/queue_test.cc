#include <algorithm>
#include <random>

#include "server/model/names.h"
#include "server/service_fixture.h"
#include "server/store/chores.h"

namespace loam::server {
namespace {

class QueueTest : public ServiceFixture {
 protected:
  std::string wait_for_approval() {
    const Lease lease = claim().value();
    work(await_approval, lease, get<Revision>(lease.run));
    return lease.run;
  }
};
LOAM_ON_BOTH_DATABASES(QueueTest);

TEST_P(QueueTest, HandsOutOneRevisionOfADeploymentAtATimeAndPreviewsAfterIt) {
  create();
  preview("a");
  update();
  const Operation other = create("", "other");
  create(R"(, "workerPool": "far")", "elsewhere");
  const Lease first = claim().value();
  EXPECT_EQ(claim().value().operation, other.name);
  EXPECT_FALSE(claim());
  finish(first);
  EXPECT_EQ(id_of(claim().value().run), "a");
  EXPECT_EQ(id_of(claim().value().run), "r-1");
  EXPECT_TRUE(work(has_work, "far"));
}

TEST_P(QueueTest, ALostWorkersPlanIsRepeatedButItsApplyIsOnlyRecovered) {
  create();
  const Lease planning = claim().value();
  expire(planning);
  EXPECT_THROW(begin(planning), LeaseLost);

  const Lease applying = claim().value();
  EXPECT_EQ(applying.task, Lease::Task::revision);
  ASSERT_TRUE(begin(applying));
  expire(applying);
  EXPECT_THROW(work(store_leased_state, applying, "", "late"), LeaseLost);

  const Lease recovering = claim().value();
  EXPECT_EQ(recovering.task, Lease::Task::recovery);
  EXPECT_THROW(finish(applying), LeaseLost);
  work(store_leased_state, recovering, "", "recovered");
  finish(recovering, worker_lost_error);
  EXPECT_EQ(call(export_state, web, "", false), "recovered");
  EXPECT_FALSE(claim());
}

TEST_P(QueueTest, ARunThatKeepsLosingWorkersFailsButOneThatIsReleasedDoesNot) {
  const Operation operation = create();
  for (int turn = 0; turn < 6; ++turn) work(release_lease, claim().value());
  for (int turn = 0; turn < 5; ++turn) expire(claim().value());
  EXPECT_FALSE(claim());
  EXPECT_EQ(get<Revision>(operation.metadata.run).error_code, worker_lost_error);
}

TEST_P(QueueTest, ACommitIsAppliedOnceAndALaterOneOvertakesOneThatWaits) {
  deploy();
  ASSERT_TRUE(merge("c1"));
  EXPECT_FALSE(merge("c1"));
  EXPECT_TRUE(work(has_due_chore));
  const std::string waiting = wait_for_approval();
  EXPECT_EQ(get<Deployment>(web).state_detail, "Revision r-1 waits for approval.");

  merge("c2");
  const Lease later = claim().value();
  call(approve_revision, waiting, "");
  EXPECT_FALSE(claim());
  begin(later);
  finish(later);
  EXPECT_EQ(get<Revision>(waiting).error_code, superseded_error);
  EXPECT_EQ(get<Deployment>(web).commit, "c2");
  EXPECT_EQ(get<Deployment>(web).state, Deployment::State::active);
  EXPECT_FALSE(claim());
}

TEST_P(QueueTest, AnApprovalIsOfOnePlan) {
  deploy();
  merge("c1");
  const std::string name = wait_for_approval();
  const std::string first_plan = get<Revision>(name).plan_digest;
  call(approve_revision, name, first_plan);
  EXPECT_EQ(get<Revision>(name).reviewed, name);
  EXPECT_FAILURE(call(approve_revision, name, ""), "does not wait");
  wait_for_approval();
  EXPECT_FAILURE(call(approve_revision, name, first_plan), "planned again");
}

TEST_P(QueueTest, APreviewThatWaitsRunsOnlyOnceAnApplierApproves) {
  deploy();
  const std::string name =
      preview("fork", R"({"deployment": "web", "state": "WAITING_FOR_APPROVAL"})").metadata.run;
  EXPECT_FALSE(claim());
  role = Role::planner;
  EXPECT_FAILURE(call(approve_preview, name), "role applier");
  role = Role::applier;
  call(approve_preview, name);
  const Lease lease = claim().value();
  call(delete_preview, name);
  EXPECT_THROW(work(require_lease, lease), LeaseLost);
}

TEST_P(QueueTest, CancellingEndsWhatIsQueuedAndTellsTheWorkerOfWhatRuns) {
  deploy();
  const Operation running = update();
  const Operation queued = update();
  const Lease lease = claim().value();
  role = Role::planner;
  EXPECT_FAILURE(call(cancel_operation, queued.name), "role applier");
  role = Role::applier;
  call(cancel_operation, queued.name);
  call(cancel_operation, running.name);
  EXPECT_EQ(get<Operation>(queued.name).error.value().code, 1);
  EXPECT_FAILURE(call(delete_operation, running.name), "is not done");
  EXPECT_TRUE(work(renew_lease, lease, std::chrono::hours(1)));
  EXPECT_FALSE(begin(lease));
  finish(lease, cancelled_error);
  EXPECT_EQ(get<Deployment>(web).state, Deployment::State::active);
}

TEST_P(QueueTest, APersonsLockAndARevisionExcludeEachOther) {
  deploy();
  call(lock_deployment, web, Lock{.lock_id = "7"});
  merge("c1");
  EXPECT_FALSE(claim());
  call(unlock_deployment, web, "7");
  const Lease lease = claim().value();
  EXPECT_FAILURE(call(lock_deployment, web, Lock{}), "locked by revision r-1");
  EXPECT_FAILURE(call(replace_state, web, "", "", some_state), "locked by revision r-1");
  EXPECT_FAILURE(call(unlock_deployment, web, id_of(lease.operation)), "locked by revision r-1");
}

TEST_P(QueueTest, WhateverWorkersAndPeopleDoRevisionsBeginOnceAndInOrder) {
  deploy();
  std::mt19937 random(11);
  std::optional<Lease> lease;
  bool began = false;
  std::vector<int> begun;
  for (int turn = 0; turn < 400; ++turn) {
    const auto choice = random() % 6;
    if (choice == 0) {
      merge("c" + std::to_string(turn));
    } else if (choice == 1) {
      for (const Revision& waiting :
           work(list<Revision>, Selection{.state = "WAITING_FOR_APPROVAL"})) {
        call(approve_revision, waiting.name, "");
      }
    } else if (!lease) {
      lease = claim();
      began = lease && lease->task == Lease::Task::recovery;
    } else if (choice > 3 && !began) {
      EXPECT_FALSE(claim());
      began = begin(*lease);
      begun.push_back(std::stoi(id_of(lease->run).substr(2)));
    } else {
      if (choice == 2) {
        expire(*lease);
      } else if (began) {
        finish(*lease);
      } else {
        work(await_approval, *lease, get<Revision>(lease->run));
      }
      lease.reset();
    }
  }
  EXPECT_GT(begun.size(), 10);
  EXPECT_EQ(std::ranges::adjacent_find(begun, std::greater_equal()), begun.end());
}

}  // namespace
}  // namespace loam::server

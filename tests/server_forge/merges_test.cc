#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "server/model/names.h"
#include "server/service/previews.h"
#include "server/store/tables.h"
#include "server_forge/installation.h"

namespace loam::test {
namespace {

class Merges : public Installation {
 protected:
  std::int64_t reviewed(const Files& files) {
    const std::int64_t number = forge->open(files, false, "main");
    work();
    return number;
  }
};
LOAM_ON_BOTH_FORGES(Merges);

TEST_P(Merges, ApplyThePlanOfTheFinalHeadByEachMethod) {
  Lines expected;
  for (const auto method : {Site::Merge::commit, Site::Merge::squash, Site::Merge::rebase}) {
    const std::string text = std::to_string(expected.size());
    const std::int64_t pull = reviewed({{"envs/dev/main.tf", text}});
    const std::string head = forge->update(pull, {{"README", text}});
    work();
    const std::string landed = forge->merge(pull, method);
    settle();
    EXPECT_TRUE(holds(forge.comment(pull), "Applying"));
    work();
    expected.push_back(fmt::format("{} reviewed as {}", landed, head));
    EXPECT_EQ(revisions("dev"), expected);
    EXPECT_TRUE(holds(forge.comment(pull), "✅ Applied"));
    EXPECT_EQ(forge.status(landed, "loam/apply").state, "success");
  }
  EXPECT_EQ(revisions("prod"), Lines{});
}

TEST_P(Merges, AreAppliedOnceAndInOrderWhateverTheOrderOfWebhooks) {
  const std::int64_t first = reviewed({{"envs/dev/a.tf", "a"}, {"envs/prod/a.tf", "a"}});
  const std::int64_t second = reviewed({{"envs/dev/b.tf", "b"}});
  const std::string one = forge->merge(first, Site::Merge::commit) + " reviewed as ";
  const std::string two = forge->merge(second, Site::Merge::squash) + " reviewed as ";
  std::vector<Delivery> deliveries = forge.take_deliveries();
  std::ranges::reverse(deliveries);
  for (Delivery& delivery : deliveries) {
    for (const char* id : {"first", "again"}) {
      delivery.headers[2].second = id;
      deliver(delivery);
      work();
    }
    EXPECT_EQ(revisions("dev"), (Lines{one + forge.head(first), two + forge.head(second)}));
    EXPECT_EQ(revisions("prod"), Lines{one + forge.head(first)});
  }
}

TEST_P(Merges, AreNotReviewedByAnotherPreviewOfTheSameName) {
  const std::int64_t pull = reviewed({{"envs/dev/main.tf", "reviewed"}});
  store.write([&](server::Transaction& tx) {
    const server::Call call{tx, policy, {"planner", server::Role::planner}};
    const std::string name = server::list<server::Preview>(tx, {}).at(0).name;
    server::Preview other;
    other.deployment = "dev";
    server::delete_preview(call, name);
    server::create_preview(call, server::location_of(name), server::id_of(name), other);
  });
  work();
  const std::string landed = forge->merge(pull, Site::Merge::commit);
  work();
  EXPECT_EQ(revisions("dev"), Lines{landed + " unreviewed"});
}

TEST_P(Merges, AreNotReviewedByThePlanOfAnEarlierHeadOrOneThatCameTooLate) {
  const std::int64_t pushed_to = reviewed({{"envs/dev/main.tf", "reviewed"}});
  forge->update(pushed_to, {{"envs/dev/main.tf", "slipped in"}});
  const std::string landed = forge->merge(pushed_to, Site::Merge::commit);
  work();
  EXPECT_EQ(revisions("dev"), Lines{landed + " unreviewed"});
  EXPECT_TRUE(holds(forge.comment(pushed_to), "no plan of the final commit"));
  EXPECT_TRUE(holds(forge.comment(pushed_to), "loam revisions approve " + name_of("dev")));
  EXPECT_EQ(forge.status(landed, "loam/apply").state, "pending");

  const std::int64_t hasty = forge->open({{"envs/prod/main.tf", "new"}}, false, "main");
  settle();
  const std::string hastily = forge->merge(hasty, Site::Merge::squash);
  settle();
  EXPECT_EQ(revisions("prod"), Lines{hastily + " unreviewed"});
  EXPECT_EQ(previews(), Lines{});
}

TEST_P(Merges, AreToldFromAPushWhenTheForgeIsSlowToRecordThem) {
  const std::int64_t pull = reviewed({{"envs/dev/main.tf", "new"}});
  const std::string landed = forge->merge(pull, Site::Merge::commit);
  forge.set_fault([slow = true](const HttpRequest& request, const auto& answer) mutable {
    const bool by_commit = request.path.find("/commits/") != std::string::npos;
    return by_commit && std::exchange(slow, false) ? HttpReply{200, "[]"} : answer();
  });
  deliver(forge.take_deliveries().front());  // Only the push.
  settle();
  EXPECT_EQ(revisions("dev"), Lines{landed + " reviewed as " + forge.head(pull)});
}

TEST_P(Merges, AreKnownFromTheirOwnWebhookWhenTheCommitLeadsToNothing) {
  const std::int64_t pull = reviewed({{"envs/dev/main.tf", "new"}});
  const std::string landed = forge->merge(pull, Site::Merge::squash);
  forge->pulls.at(pull).landed_commits.clear();
  deliver(forge.take_deliveries().back());
  settle();
  EXPECT_EQ(revisions("dev"), Lines{landed + " reviewed as " + forge.head(pull)});
}

TEST_P(Merges, TellAFailedApplyAndARefusalWithoutHoldingUpTheOthers) {
  store.write([](server::Transaction& tx) {
    auto prod = server::require<server::Deployment>(tx, name_of("prod"));
    prod.tf_version_constraint = "< 0.1";
    put(tx, prod);
  });
  const std::int64_t pull = reviewed({{"envs/dev/a.tf", "a"}, {"envs/prod/a.tf", "a"}});
  EXPECT_TRUE(holds(forge.comment(pull), "| `prod` | ❌ Cannot be planned"));
  EXPECT_TRUE(holds(forge.comment(pull), "| `dev` | ✅ Planned"));

  run_error = "the quota is used up";
  const std::string landed = forge->merge(pull, Site::Merge::commit);
  work();
  for (const char* part : {"| `prod` | ❌ Cannot be applied", "| `dev` | ❌ The apply failed",
                           "test_file.a: the quota is used up", "unknown: create test_file.b"}) {
    EXPECT_TRUE(holds(forge.comment(pull), part));
  }
  EXPECT_EQ(forge.status(landed, "loam/apply").state, "failure");
}

TEST_P(Merges, LeaveADirectPushUnreviewed) {
  forge->push("main", {{"envs/dev/main.tf", "direct"}});
  const std::string head = forge->push("main", {{"README", "more"}});
  work();
  EXPECT_EQ(revisions("dev"), Lines{head + " unreviewed"});
  EXPECT_EQ(revisions("prod"), Lines{});
  EXPECT_TRUE(holds(forge.status(head, "loam/apply").description, "aits for approval"));
}

TEST_P(Merges, NeverFollowABranchBackwardsAndDistrustOneThatWasRewritten) {
  const std::string start = forge->resolve("main");
  const std::string pushed = forge->push("main", {{"envs/dev/main.tf", "direct"}});
  settle();
  forge->force_push("main", start);
  settle();
  EXPECT_EQ(revisions("dev"), Lines{pushed + " unreviewed"});
  const std::string other = forge->push("main", {{"README", "other"}});
  settle();
  EXPECT_EQ(revisions("dev"), (Lines{pushed + " unreviewed", other + " unreviewed"}));
}

}  // namespace
}  // namespace loam::test

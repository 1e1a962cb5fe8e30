#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "base/hash.h"
#include "base/strings.h"
#include "net/cloud.h"
#include "server/store/tables.h"
#include "server_forge/installation.h"

namespace loam::test {
namespace {

class PullRequests : public Installation {
 protected:
  std::int64_t open(const Files& files, bool from_fork = false) {
    const std::int64_t number = forge->open(files, from_fork, "main");
    settle();
    return number;
  }

  /// The deployments that a new pull request gets previews for.
  Lines affected_by(const Files& files) {
    const std::size_t before = previews().size();
    open(files);
    Lines found = previews();
    found.erase(found.begin(), found.begin() + static_cast<std::ptrdiff_t>(before));
    for (std::string& line : found) line.resize(line.find(' '));
    return found;
  }
};
LOAM_ON_BOTH_FORGES(PullRequests);

TEST_P(PullRequests, RefuseAWebhookWithoutTheSecret) {
  forge->open({{"envs/dev/main.tf", "new"}}, false, "main");
  const Delivery genuine = forge.take_deliveries().back();
  for (const char* proof : {"", "sha256=", "secret-of-the-webhooK"}) {
    Delivery forged = genuine;
    forged.headers.back().second = proof;
    EXPECT_EQ(deliver(forged), 401);
  }
  Delivery changed = genuine;
  changed.body = "{";
  EXPECT_EQ(deliver(changed), std::string_view(GetParam()) == "github" ? 401 : 400);
  settle();
  EXPECT_TRUE(forge.requests().empty());
  EXPECT_EQ(deliver(genuine), 202);
  EXPECT_EQ(deliver(genuine), 200);
}

TEST_P(PullRequests, TakeAFormAndRefuseAnOddRepository) {
  const auto with_body = [](Delivery delivery, const std::string& body) {
    delivery.body = body;
    delivery.headers.insert(
        delivery.headers.begin(),
        {"X-Hub-Signature-256", "sha256=" + to_hex(net::hmac_sha256(webhook_secret, body))});
    return delivery;
  };
  forge->open({{"envs/dev/main.tf", "new"}}, false, "main");
  const Delivery genuine = forge.take_deliveries().back();
  std::string odd = genuine.body;
  odd.replace(odd.find("\"acme/infra\""), 12, "\"acme/../user\"");
  EXPECT_EQ(deliver(with_body(genuine, odd)), 400);
  EXPECT_EQ(deliver(with_body(genuine, net::encode_query({{"payload", genuine.body}}))), 202);
  settle();
  EXPECT_EQ(previews().size(), 1U);
}

TEST_P(PullRequests, IgnoreARepositoryThatIsNotAllowed) {
  policy.allowed_repositories = {"example.com/other/*"};
  open({{"envs/dev/main.tf", "new"}});
  EXPECT_TRUE(forge.requests().empty());
  EXPECT_TRUE(holds(logged(), "webhook.ignored"));
}

TEST_P(PullRequests, PreviewWhatTheFilesAffect) {
  forge->force_push("release", "HEAD");
  add_deployment("watcher", [](server::Deployment& wanted) {
    wanted.watch_paths = {"./policies/", "data/*.json"};
  });
  add_deployment("deaf", [](server::Deployment& wanted) { wanted.ignore_webhooks = true; });
  add_deployment("release", [](server::Deployment& wanted) {
    wanted.terraform_blueprint.git_source->ref = "release";
  });
  EXPECT_EQ(affected_by({{"envs/prod/a/b.tf", "x"}}), Lines{"prod"});
  EXPECT_EQ(affected_by({{"modules/site/main.tf", "x"}}), Lines{"dev"});
  EXPECT_EQ(affected_by({{"policies/a", "x"}}), Lines{"watcher"});
  EXPECT_EQ(affected_by({{"data/a.json", "x"}}), Lines{"watcher"});
  EXPECT_EQ(affected_by({{"envs/dev/main.tf", ""}, {"moved.tf", "dev"}}), Lines{"dev"});
  EXPECT_EQ(affected_by({{"envs/dev2/a", "x"}, {"envs/deaf/a", "x"}, {"envs/release/a", "x"}}),
            Lines{});
  EXPECT_EQ(forge.comment(6), "");
  EXPECT_EQ(forge.status(forge.head(6), "loam/plan").state, "success");

  forge->retarget(6, "release");
  settle();
  EXPECT_EQ(previews().back(), "release " + forge.head(6) + " CREATING");
  forge->retarget(6, "main");
  settle();
  EXPECT_TRUE(holds(forge.comment(6), "affects no deployment"));
}

TEST_P(PullRequests, ReadEveryPageOfFilesAndDistrustAListThatIsCutShort) {
  Files files{{"envs/prod/main.tf", "new"}};
  for (int i = 0; i < 110; ++i) files[fmt::format("docs/{}", i)] = std::to_string(i);
  EXPECT_EQ(affected_by(files), Lines{"prod"});
  forge->most_listed_files = 20;
  EXPECT_EQ(affected_by(files), (Lines{"dev", "prod"}));
}

TEST_P(PullRequests, WaitUntilGitLabHasWorkedOutTheFiles) {
  forge.set_fault([early = true](const HttpRequest& /*request*/, const auto& answer) mutable {
    HttpReply reply = answer();
    if (std::exchange(early, false)) reply.body = replace_all(reply.body, "diff_refs", "later");
    return reply;
  });
  EXPECT_EQ(affected_by({{"envs/prod/main.tf", "new"}}), Lines{"prod"});
}

TEST_P(PullRequests, KeepOneCommentForAllDeployments) {
  const std::int64_t pull = open({{"envs/dev/main.tf", "new"}, {"envs/prod/main.tf", "new"}});
  const std::string head = forge.head(pull);
  EXPECT_TRUE(holds(forge.comment(pull), "| `dev` | ⏳ Planning"));
  EXPECT_EQ(forge.status(head, "loam/plan").state, "pending");
  work();
  EXPECT_TRUE(holds(forge.comment(pull), "## `dev`\n\n### Plan: 1 to add"));
  EXPECT_TRUE(holds(forge.comment(pull), "## `prod`\n\n### Plan: 1 to add"));
  const Site::Status status = forge.status(head, "loam/plan");
  EXPECT_EQ(status.state, "success");
  EXPECT_EQ(status.description, "Plan: 2 to add, 0 to change, 0 to destroy");
  EXPECT_TRUE(
      holds(status.url, "https://loam.example/#/projects/default/locations/local/previews/"));
  EXPECT_TRUE(holds(forge.comment(pull), "(" + status.url + ")"));
}

TEST_P(PullRequests, PreviewOnlyTheHeadWhateverTheOrderOfWebhooks) {
  const std::int64_t pull = open({{"envs/dev/main.tf", "first"}});
  const std::string first = forge.head(pull);
  forge->update(pull, {{"envs/dev/main.tf", "second"}});
  const std::string third = forge->update(pull, {{"envs/dev/main.tf", "third"}});
  std::vector<Delivery> deliveries = forge.take_deliveries();
  std::ranges::reverse(deliveries);
  for (const Delivery& delivery : deliveries) {
    deliver(delivery);
    work();
    EXPECT_EQ(previews(), Lines{"dev " + third + " SUCCEEDED"});
  }
  EXPECT_EQ(forge.status(first, "loam/plan").state, "error");

  // Replayed under another id, it changes nothing on either side.
  const std::size_t asked = forge.requests().size();
  Delivery replay = deliveries.front();
  replay.headers[2].second = "another";
  EXPECT_EQ(deliver(replay), 202);
  settle();
  EXPECT_EQ(previews(), Lines{"dev " + third + " SUCCEEDED"});
  const auto requests = forge.requests();
  for (std::size_t i = asked; i < requests.size(); ++i) EXPECT_EQ(requests[i].method, "GET");
}

TEST_P(PullRequests, DoNotGoBackWhenTheForgeShowsAnEarlierHead) {
  const std::int64_t pull = open({{"envs/dev/main.tf", "first"}});
  const Site::Pull earlier = forge->pulls.at(pull);
  const std::string head = forge->update(pull, {{"envs/dev/main.tf", "second"}});
  work();
  Site::Pull present = earlier;
  std::swap(present, forge->pulls.at(pull));
  forge->events.push_back({.action = "synchronize", .pull = earlier});
  deliver(forge.take_deliveries().back());
  wait_until("the refusal", [&] { return holds(logged(), "as it was earlier"); });
  forge->pulls.at(pull) = present;
  settle();
  EXPECT_EQ(previews(), Lines{"dev " + head + " SUCCEEDED"});
}

TEST_P(PullRequests, AreCleanedUpWhenClosed) {
  const std::int64_t pull = open({{"envs/dev/main.tf", "new"}});
  forge->set_state(pull, "closed");
  settle();
  EXPECT_EQ(previews(), Lines{});
  EXPECT_TRUE(holds(forge.comment(pull), "closed without a merge"));
  EXPECT_EQ(forge.status(forge.head(pull), "loam/plan").state, "error");
  forge->set_state(pull, "open");
  work();
  EXPECT_TRUE(holds(forge.comment(pull), "Planned"));
  EXPECT_EQ(forge.status(forge.head(pull), "loam/plan").state, "success");
}

TEST_P(PullRequests, FromAForkWaitForAWriterToApproveThatCommit) {
  const std::int64_t pull = open({{"envs/dev/main.tf", "first"}}, true);
  const std::string first = forge.head(pull);
  EXPECT_TRUE(holds(forge.comment(pull), "`/loam approve " + first + "`"));
  forge->say(pull, stranger, "/loam approve " + first);
  forge->say(pull, maintainer, "/loam approve " + first.substr(0, 12));
  forge->say(pull, maintainer, "Do not say\n/loam approve " + first);
  // A payload that tells another story than the forge does.
  forge->say(pull, stranger, "/loam approve " + first);
  forge->events.back().note.author = maintainer;
  forge->say(pull, maintainer, "/loam approve " + first);
  forge->events.back().action = "edited";
  work();
  EXPECT_EQ(previews(), Lines{"dev " + first + " WAITING_FOR_APPROVAL"});

  forge->say(pull, maintainer, "/loam approve " + first + "\r\nLooks harmless.");
  work();
  EXPECT_EQ(previews(), Lines{"dev " + first + " SUCCEEDED"});
  store.read([&](server::Transaction& tx) {
    EXPECT_EQ(server::list<server::Preview>(tx, {}).at(0).approved_by,
              std::string(GetParam()) + ":maintainer");
  });

  const std::string second = forge->update(pull, {{"envs/dev/main.tf", "second"}});
  forge->say(pull, maintainer, "/loam approve " + first);
  work();
  EXPECT_EQ(previews(), Lines{"dev " + second + " WAITING_FOR_APPROVAL"});
  EXPECT_EQ(forge.status(second, "loam/plan").state, "pending");
}

TEST_P(PullRequests, FromAForkNeedApprovalAgainForAnotherBranch) {
  forge->force_push("release", "HEAD");
  add_deployment("release", [](server::Deployment& wanted) {
    wanted.terraform_blueprint.git_source->ref = "release";
  });
  const std::int64_t pull = open({{"envs/dev/a", "x"}, {"envs/release/a", "x"}}, true);
  const std::string head = forge.head(pull);
  forge->say(pull, maintainer, "/loam approve " + head);
  settle();
  forge->retarget(pull, "release");
  settle();
  EXPECT_EQ(previews(), Lines{"release " + head + " WAITING_FOR_APPROVAL"});
}

TEST_P(PullRequests, ShowAFailureAsTextAndPlanAgainOnRequest) {
  const std::int64_t pull = open({{"envs/dev/main.tf", "new"}});
  run_error = "bad\n```\n/merge\r/close\n@everyone";
  work();
  EXPECT_TRUE(holds(forge.comment(pull), "````text\ntest_file.a: bad\n```\n /merge"));
  EXPECT_TRUE(holds(forge.comment(pull), "@everyone\n````\n"));
  EXPECT_EQ(forge.status(forge.head(pull), "loam/plan").state, "failure");

  run_error.clear();
  forge->say(pull, maintainer, "/loam plan");
  Delivery command = forge.take_deliveries().back();
  deliver(command);
  work();
  command.headers[2].second = "another";
  deliver(command);
  settle();
  EXPECT_EQ(previews(), Lines{"dev " + forge.head(pull) + " SUCCEEDED"});
  EXPECT_EQ(forge.status(forge.head(pull), "loam/plan").state, "success");
}

TEST_P(PullRequests, FindTheirCommentAgainAndNeverTakeAStrangers) {
  const std::string copied = forge.comment(open({{"envs/dev/main.tf", "first"}}));
  const std::int64_t pull = forge->open({{"envs/dev/main.tf", "second"}}, false, "main");
  const std::int64_t copy = forge->say(pull, stranger, copied);
  for (int i = 0; i < 101; ++i) forge->say(pull, maintainer, "Chatter");
  // The comment is made, but the answer is lost, as it is in a crash.
  forge.set_fault([lost = false](const HttpRequest& request, const auto& answer) mutable {
    HttpReply reply = answer();
    if (request.method == "POST" && !lost) reply.cut = lost = true;
    return reply;
  });
  work();
  EXPECT_TRUE(holds(logged(), "chore.failed"));
  EXPECT_TRUE(holds(forge.comment(pull), "Planned"));
  EXPECT_EQ(forge->note(copy)->body, copied);

  forge->notes.pop_back();
  forge->update(pull, {{"envs/dev/main.tf", "third"}});
  settle();
  EXPECT_TRUE(holds(forge.comment(pull), "Planning"));
}

TEST_P(PullRequests, LogWhyTheForgeRefused) {
  forge.set_fault([early = true](const HttpRequest& /*request*/, const auto& answer) mutable {
    return std::exchange(early, false) ? HttpReply{403, R"({"error":"insufficient_scope"})"}
                                       : answer();
  });
  open({{"envs/dev/main.tf", "new"}});
  EXPECT_TRUE(holds(logged(), "insufficient_scope"));
}

TEST_P(PullRequests, OutlastErrorsAndKeepToARateLimit) {
  const bool github = std::string_view(GetParam()) == "github";
  std::vector<std::chrono::steady_clock::time_point> times;
  forge.set_fault([&](const HttpRequest& /*request*/, const auto& answer) -> HttpReply {
    times.push_back(std::chrono::steady_clock::now());
    if (times.size() == 1) return {502, "<html>"};
    if (times.size() != 2) return answer();
    if (!github) return {429, "Retry later", {{"Retry-After", "1"}}};
    return {403, "{}", {{"x-ratelimit-remaining", "0"}, {"x-ratelimit-reset", "1"}}};
  });
  forge->open({{"envs/prod/main.tf", "new"}}, false, "main");
  open({{"envs/dev/main.tf", "new"}});
  forge.set_fault({});
  EXPECT_EQ(previews().size(), 2U);
  EXPECT_GE(times.at(2) - times.at(1), std::chrono::seconds(1));
  EXPECT_TRUE(holds(logged(), "chore.rate_limited"));
  EXPECT_FALSE(holds(logged(), forge_token));
}

}  // namespace
}  // namespace loam::test

#include <fmt/core.h>

#include "server_worker/rig.h"

namespace loam::server::worker {
namespace {

using State = Revision::State;

class Review : public Rig {
 protected:
  std::string commit(std::string_view content, std::string_view backend = {}) const {
    return repository.commit({{"infra/main.tf", preamble + fmt::format(R"(
terraform {{
  {}
}}
resource "test_file" "a" {{
  path    = "${{var.out}}/a"
  content = "{}"
}})",
                                                                       backend, content)}});
  }

  void deploy() {
    start_worker();
    ASSERT_EQ(revision_of(create(wanted())).state, State::applied);
  }

  Revision approve(const Revision& waiting) {
    return revision_of(as_admin([&](const Call& call) {
      return approve_revision(call, waiting.name, waiting.plan_digest);
    }));
  }

  bool applied_saved_plan(const Revision& revision) {
    return revision.state == State::applied &&
           holds(log_of(revision.name), "Applying the reviewed plan");
  }
};
LOAM_ON_SQLITE(Review);

TEST_P(Review, AMergeOfTheSameFilesAppliesTheSavedPlan) {
  commit("one");
  deploy();
  const Preview reviewed = preview(commit("two"));
  const Revision merged = merge(repository.commit({}), reviewed.name);
  EXPECT_TRUE(applied_saved_plan(merged));
  EXPECT_FALSE(holds(log_of(merged.name), "Plan:"));
  EXPECT_EQ(blob(merged.name, Blob::plan), blob(reviewed.name, Blob::plan));
  EXPECT_EQ(read_file(out("a")), "two");
}

TEST_P(Review, AbsolutePathsAreTheSameInEachRunEvenIfItIsNotConfined) {
  const auto commit_path = [&](std::string_view name) {
    return repository.commit({{"infra/main.tf", fmt::format(R"(
variable "out" {{}}
resource "terraform_data" "{}" {{ input = abspath(path.module) }})",
                                                            name)}});
  };
  commit_path("a");
  start_worker({"-isolation=off"});
  ASSERT_EQ(revision_of(create(wanted())).state, State::applied);
  EXPECT_EQ(preview().counts.value().change, 0);
  const std::string second = commit_path("b");
  EXPECT_TRUE(applied_saved_plan(merge(second, preview(second).name)));
}

TEST_P(Review, MovedSourceGoesOnOnlyWithTheSameChanges) {
  commit("one");
  deploy();
  const Preview reviewed = preview(commit("two"));
  const Revision same = merge(repository.commit({{"README", "moved"}}), reviewed.name);
  EXPECT_EQ(same.state, State::applied);
  EXPECT_TRUE(holds(log_of(same.name), "The changes are the same"));

  const Preview outdated = preview(commit("three"));
  const Revision waiting = merge(commit("four"), outdated.name);
  ASSERT_EQ(waiting.state, State::waiting_for_approval);
  EXPECT_TRUE(holds(blob(waiting.name, Blob::difference), R"(> "four")"));
  EXPECT_EQ(read_file(out("a")), "two");
  EXPECT_TRUE(applied_saved_plan(approve(waiting)));
  EXPECT_EQ(read_file(out("a")), "four");
}

TEST_P(Review, AnUnreviewedCommitWaitsUnlessItChangesNothingAndAnOlderOneIsDropped) {
  commit("one");
  deploy();
  const std::string older = commit("older");
  EXPECT_EQ(merge(commit("one"), {}).state, State::applied);
  EXPECT_EQ(merge(older, {}).error_code, "SUPERSEDED");
  EXPECT_EQ(merge(commit("two"), {}).state, State::waiting_for_approval);
  EXPECT_EQ(read_file(out("a")), "one");
}

TEST_P(Review, AnOwnBackendIsHonouredAndItsMovesAreNoticed) {
  const std::string backend = fmt::format(R"(backend "local" {{ path = "{}" }})", out("state"));
  commit("one", backend);
  deploy();
  EXPECT_TRUE(holds(read_file(out("state")), "test_file"));
  EXPECT_EQ(blob(app, Blob::state), "");

  const std::string second = commit("two", backend);
  const Revision merged = merge(second, preview(second).name);
  EXPECT_TRUE(applied_saved_plan(merged));
  EXPECT_EQ(resources_of(merged), "test_file.a RECONCILED");

  const std::string third = commit("three", backend);
  const Preview reviewed = preview(third);
  remove_tree(out("state"));
  const Revision waiting = merge(third, reviewed.name);
  EXPECT_EQ(waiting.state, State::waiting_for_approval);
  EXPECT_TRUE(holds(blob(waiting.name, Blob::difference), "> create"));
}

TEST_P(Review, ATreeHasAStateForEachUnitAndIsHeldToItsReview) {
  const auto net_named = [](std::string_view name) {
    return TextMap{{"infra/net/terragrunt.hcl", fmt::format(R"(
terraform {{ source = "../../modules/file" }}
inputs = {{ name = "net", content = "{}" }})",
                                                            name)}};
  };
  repository.commit({{"modules/file/main.tf", preamble + R"(
variable "name" {}
variable "content" {}
resource "test_file" "a" {
  path    = "${var.out}/${var.name}"
  content = var.content
}
output "content" { value = test_file.a.content })"},
                     {"infra/app/terragrunt.hcl", R"(
terraform { source = "../../modules/file" }
dependency "net" { config_path = "../net" }
inputs = { name = "app", content = "in ${dependency.net.outputs.content}" })"}});
  repository.commit(net_named("one"));
  deploy();
  EXPECT_EQ(read_file(out("app")), "in one");
  EXPECT_TRUE(holds(blob(app, Blob::state, "app"), "in one"));
  EXPECT_TRUE(holds(blob(app, Blob::state, "net"), "test_file"));

  const std::string second = repository.commit(net_named("two"));
  const Preview reviewed = preview(second);
  EXPECT_EQ(reviewed.counts.value().change, 2);
  EXPECT_EQ(reviewed.source_paths, (std::vector<std::string>{"infra", "modules/file"}));
  const Revision merged = merge(second, reviewed.name);
  ASSERT_TRUE(applied_saved_plan(merged));
  EXPECT_EQ(merged.apply_results->outputs.at("app/content").value.text, "\"in two\"");

  const Preview outdated = preview(repository.commit(net_named("three")));
  const Revision waiting = merge(repository.commit(net_named("four")), outdated.name);
  EXPECT_EQ(waiting.state, State::waiting_for_approval);
  EXPECT_EQ(approve(waiting).state, State::applied);
  EXPECT_EQ(read_file(out("app")), "in four");

  const Revision last = revision_of(as_admin(
      [](const Call& call) { return delete_deployment(call, app, DeletePolicy::destroy, true); }));
  EXPECT_EQ(last.state, State::applied);
  EXPECT_TRUE(holds(read_file(out("calls")), "delete test_file " + out("app")));
  EXPECT_EQ(file_kind(out("net")), FileKind::missing);
}

}  // namespace
}  // namespace loam::server::worker

#include <fmt/core.h>

#include <tuple>

#include "base/os/files.h"
#include "http_server/http_server.h"
#include "server/service/operations.h"
#include "server/service/upkeep.h"
#include "server_worker/rig.h"

namespace loam::server::worker {
namespace {

using Runs = Rig;
LOAM_ON_SQLITE(Runs);

std::string file_with(std::string_view content) {
  return preamble + fmt::format(R"(
resource "test_file" "a" {{
  path    = "${{var.out}}/a"
  content = "{}"
  secret  = "marked-as-sensitive"
}}
module "m" {{ source = "../modules/m" }}
output "content" {{ value = test_file.a.content }}
)",
                                content);
}

TEST_P(Runs, AppliesPreviewsFindsDriftAndDestroys) {
  const std::string commit =
      repository.commit({{"infra/main.tf", file_with("one")}, {"modules/m/main.tf", ""}});
  start_worker();
  const Revision first = revision_of(create(wanted()));
  ASSERT_EQ(first.state, Revision::State::applied);
  EXPECT_EQ(read_file(out("a")), "one");
  EXPECT_EQ(first.commit, commit);
  EXPECT_EQ(first.source_paths, (std::vector<std::string>{"infra", "modules/m"}));
  EXPECT_EQ(first.apply_results->outputs.at("content").value.text, "\"one\"");
  EXPECT_EQ(resources_of(first), "test_file.a RECONCILED");
  EXPECT_TRUE(holds(log_of(first.name), "Apply complete!"));
  const std::string state = blob(app, Blob::state);
  EXPECT_TRUE(holds(state, "test_file"));

  replace_file(out("a"), "drifted");
  const Preview planned = preview(repository.commit({{"infra/main.tf", file_with("two")}}));
  ASSERT_EQ(planned.state, Preview::State::succeeded);
  EXPECT_EQ(planned.counts->change, 1);
  EXPECT_EQ(planned.counts->drift, 1);
  EXPECT_TRUE(holds(blob(planned.name, Blob::resource_changes), R"("after":"two")"));
  EXPECT_TRUE(holds(blob(planned.name, Blob::resource_drifts), R"("after":"drifted")"));
  EXPECT_TRUE(holds(blob(planned.name, Blob::plan_json), R"("configuration")"));
  EXPECT_TRUE(holds(blob(planned.name, Blob::plan_markdown), "test_file.a"));
  EXPECT_TRUE(holds(blob(planned.name, Blob::plan_html), "test_file.a"));
  EXPECT_FALSE(holds(blob(first.name, Blob::resource_changes), "marked-as-sensitive"));
  EXPECT_EQ(blob(app, Blob::state), state);

  const Revision last = revision_of(as_admin(
      [](const Call& call) { return delete_deployment(call, app, DeletePolicy::destroy, true); }));
  EXPECT_EQ(last.state, Revision::State::applied);
  EXPECT_EQ(file_kind(out("a")), FileKind::missing);
  EXPECT_TRUE(list_directory(store_options.data_directory + "/work/runs").empty());
}

TEST_P(Runs, AScheduledCheckComparesWithTheAppliedCommit) {
  repository.commit({{"infra/main.tf", file_with("one")}, {"modules/m/main.tf", ""}});
  start_worker();
  Deployment checked = wanted();
  checked.drift_check_interval = std::chrono::hours(1);
  ASSERT_EQ(revision_of(create(checked)).state, Revision::State::applied);
  const auto check_now = [&] {
    store->write([](Transaction& tx) {
      auto due = require<Deployment>(tx, app);
      due.next_drift_check = tx.now();
      put(tx, due);
    });
    start_drift_checks(*store, Policy{{"*"}});
    preview_of(store->read([](Transaction& tx) { return list<Operation>(tx, {}).back(); }));
    return store->read([](Transaction& tx) { return require<Deployment>(tx, app).drift.value(); });
  };
  repository.commit({{"infra/main.tf", file_with("two")}});
  EXPECT_EQ(check_now().state, Drift::State::none);
  replace_file(out("a"), "drifted");
  EXPECT_EQ(check_now().state, Drift::State::drifted);
  EXPECT_EQ(read_file(out("a")), "drifted");
}

TEST_P(Runs, AFailedApplyKeepsItsWorkAndNamesItsErrors) {
  repository.commit({{"infra/main.tf", preamble + R"(
resource "test_file" "a" { path = "${var.out}/a" }
resource "test_file" "b" {
  path     = "${test_file.a.path}b"
  on_apply = "error"
}
resource "test_file" "c" { path = "${test_file.b.path}c" }
)"}});
  start_worker();
  const Revision failed = revision_of(create(wanted()));
  EXPECT_EQ(failed.error_code, "APPLY_BUILD_RUN_FAILED");
  ASSERT_EQ(failed.tf_errors.size(), 1U);
  EXPECT_EQ(failed.tf_errors[0].resource_address, "test_file.b");
  EXPECT_TRUE(holds(failed.state_detail, "Failed on request"));
  EXPECT_EQ(resources_of(failed),
            "test_file.a RECONCILED, test_file.b FAILED, test_file.c PLANNED");
}

TEST_P(Runs, BadSourcesFailTheRunAlone) {
  ASSERT_TRUE(os::make_symbolic_link(folder.path(), repository.path() + "/away"));
  repository.commit({{"infra/main.tf", "resource {"},
                     {"stateful/main.tf", "locals {}"},
                     {"stateful/terraform.tfstate", "{}"}});
  start_worker();
  for (const auto& [directory, ref, detail] :
       {std::tuple{"away", "main", "leads out of the source"},
        {"none", "main", "has no directory"},
        {"infra", "none", "Cannot fetch none"},
        {"infra", "main", "loam init failed"},
        {"stateful", "main", "Failed to load state"}}) {
    Preview preview;
    preview.terraform_blueprint.git_source = GitSource{repository.path(), directory, ref};
    EXPECT_TRUE(holds(preview_of(start_preview(preview)).state_detail, detail));
  }
}

TEST_P(Runs, UploadsAreUnpackedSafely) {
  start_worker();
  const auto with_upload = [&](const std::vector<test::Member>& files) {
    Deployment deployment;
    deployment.terraform_blueprint.upload_source = UploadSource{as_admin([&](const Call& call) {
      return store_upload(call, location, test::make_archive("tar.gz", files));
    })};
    return deployment;
  };
  const Revision good =
      revision_of(create(with_upload({{"main.tf", "output \"a\" { value = 1 }"}})));
  EXPECT_EQ(good.apply_results.value().outputs.at("a").value.text, "1");
  EXPECT_TRUE(holds(revision_of(create(with_upload({{"../main.tf", ""}}), "bad")).state_detail,
                    "cannot be unpacked"));
}

TEST_P(Runs, APullRequestsCommitIsFoundThroughItsRefWithTheDeploymentsToken) {
  repository.commit({{"infra/main.tf", "locals {}"}});
  const std::string commit = repository.commit({{"infra/main.tf", "output \"a\" { value = 1 }"}});
  repository.git({"update-ref", "refs/merge-requests/7/head", commit});
  repository.git({"reset", "--hard", "HEAD~"});
  repository.git({"update-server-info"});
  const test::HttpServer forge([&](const test::HttpRequest& request) -> test::HttpReply {
    if (request.header("Authorization") != net::basic_authorization("oauth2", "the-token"))
      return {401, "", {{"WWW-Authenticate", "Basic realm=\"git\""}}};
    const auto file = read_file_if_present(repository.path() + "/.git" + request.path);
    return {file ? 200 : 404, file.value_or("")};
  });
  start_worker();
  Preview preview;
  preview.terraform_blueprint.git_source = GitSource{forge.url("/"), "infra", "main"};
  preview.commit = commit;
  preview.trigger = Trigger{.forge = "gitlab", .pull_request = 7, .commit = commit};
  EXPECT_EQ(preview_of(start_preview(preview)).error_code, "SOURCE_UNAVAILABLE");
  preview.environment = {{"LOAM_GIT_TOKEN", "the-token"}};
  EXPECT_EQ(preview_of(start_preview(preview)).counts.value().other, 1);
}

TEST_P(Runs, AServerThatServesNoCommitByIdIsReachedWithTheDeploymentsSshKey) {
  repository.commit({{"infra/main.tf", "locals {}"}});
  const std::string commit = repository.commit({{"infra/main.tf", "output \"a\" { value = 1 }"}});
  repository.git({"update-ref", "refs/pull/7/head", repository.commit({})});
  repository.git({"reset", "--hard", "HEAD~2"});
  folder.write("ssh", R"(#!/bin/sh
while [ $# -gt 1 ]; do
  [ "$1" = -i ] && key=$(cat "$2")
  shift
done
[ "$key" = the-private-key ] && GIT_PROTOCOL= sh -c "git ${1#git-}"
)",
               0755);
  start_worker({}, {{{"GIT_SSH_COMMAND", folder.path("ssh")}}});
  Preview preview;
  preview.terraform_blueprint.git_source =
      GitSource{"ssh://git@127.0.0.1" + repository.path(), "infra", "main"};
  preview.commit = commit;
  preview.trigger = Trigger{.forge = "github", .pull_request = 7, .commit = commit};
  preview.environment = {{"LOAM_GIT_SSH_KEY", "the-private-key"}};
  EXPECT_EQ(preview_of(start_preview(preview)).counts.value().other, 1);
}

TEST_P(Runs, AnEncryptedConfigurationIsShownAndApplied) {
  const std::string encryption = R"(
terraform {
  encryption {
    key_provider "pbkdf2" "k" {
      passphrase = "a long enough passphrase"
      iterations = 200000
    }
    method "aes_gcm" "m" { keys = key_provider.pbkdf2.k }
    state { method = method.aes_gcm.m }
    plan { method = method.aes_gcm.m }
  }
})";
  repository.commit({{"infra/main.tf", file_with("one")},
                     {"infra/keys.tf", encryption},
                     {"modules/m/main.tf", ""}});
  start_worker();
  const Revision applied = revision_of(create(wanted()));
  EXPECT_EQ(resources_of(applied), "test_file.a RECONCILED");
  EXPECT_TRUE(holds(blob(applied.name, Blob::plan_markdown), "test_file.a"));
  EXPECT_FALSE(holds(blob(app, Blob::state), "test_file"));
}

TEST_P(Runs, ARunIsKeptFromTheServersFilesAndProcesses) {
  test::WorkerProcess& worker = start_worker();
  if (!is_confining()) GTEST_SKIP() << "This system has no user namespaces";
  repository.commit({{"infra/main.tf", R"(
variable "out" {}
resource "terraform_data" "a" {
  provisioner "local-exec" { command = "sh look.sh >${var.out}/seen" }
})"},
                     {"infra/look.sh", fmt::format(R"(
for path in {0}/key {0}/loam.db {0}/work/runs /proc/{1}/environ; do
  [ -e "$path" ] && echo "sees $path"
done
[ -w {2} ] && echo "can change the program"
[ -w "$TF_CLI_CONFIG_FILE" ] && echo "can change the settings"
touch "$HOME/a" "$TMPDIR/a" a && grep CapEff /proc/self/status
)",
                                                   store_options.data_directory, worker.id(),
                                                   test::RunningServer::program())}});
  EXPECT_EQ(revision_of(create(wanted())).state, Revision::State::applied);
  EXPECT_EQ(read_file(out("seen")), "CapEff:\t0000000000000000\n");
}

TEST_P(Runs, APreviewCannotWriteTheStateAndABadPlanFailsIt) {
  repository.commit({{"infra/terragrunt.hcl", R"(
terraform {
  after_hook "h" {
    commands = ["plan"]
    execute  = ["sh", "hook.sh"]
  }
})"},
                     {"infra/main.tf", "variable \"out\" {}"},
                     {"infra/hook.sh", R"(
for route in state journal fence plan; do
  curl -s -X PUT -H "Authorization: Bearer $LOAM_RUN_TOKEN" -d '{}' -w " $route %{http_code}\n" \
    "$LOAM_RUN_URL/$route"
done
curl -s -w " stranger %{http_code}\n" "$LOAM_RUN_URL/state"
)"}});
  start_worker();
  Preview preview;
  preview.terraform_blueprint = wanted().terraform_blueprint;
  const Preview failed = preview_of(start_preview(preview));
  EXPECT_TRUE(holds(failed.state_detail, "cannot be read"));
  for (const char* answer : {"state 409", "journal 409", "fence 409", "plan 200", "stranger 401"})
    EXPECT_TRUE(holds(log_of(failed.name), answer));
}

TEST_P(Runs, ACancelledApplyStoresItsWork) {
  repository.commit({{"infra/main.tf", preamble + R"(
resource "test_file" "slow" {
  path     = "${var.out}/slow"
  on_apply = "sleep"
})"}});
  start_worker();
  const Operation operation = create(wanted());
  await_pause();
  test::wait_until("the live log",
                   [&] { return bool(holds(log_of(operation.metadata.run), "Creating...")); });
  as_admin([&](const Call& call) { cancel_operation(call, operation.name); });
  EXPECT_EQ(revision_of(operation).error_code, "CANCELLED");
  EXPECT_TRUE(holds(blob(app, Blob::state), "tainted"));
}

}  // namespace
}  // namespace loam::server::worker

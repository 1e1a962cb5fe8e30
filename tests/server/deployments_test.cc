#include "server/model/redaction.h"
#include "server/service/upkeep.h"
#include "server/service_fixture.h"

namespace loam::server {
namespace {

using DeploymentsTest = ServiceFixture;
LOAM_ON_BOTH_DATABASES(DeploymentsTest);

TEST_P(DeploymentsTest, GoesFromCreatingToActiveToFailedAndBack) {
  const Operation created = create(R"(, "environment": {"KEY": "hunter2"})");
  EXPECT_EQ(get<Deployment>(web).state, Deployment::State::creating);
  EXPECT_FAILURE(create(), "exists already");
  EXPECT_EQ(run_next(), web + "/revisions/r-0");
  const std::string response = get<Operation>(created.name).response.text;
  EXPECT_EQ(from_json<Deployment>(response, Form::shown).state, Deployment::State::active);
  EXPECT_EQ(response.find("hunter2"), std::string::npos);

  const Operation updated = update();
  EXPECT_EQ(get<Deployment>(web).state, Deployment::State::updating);
  finish(claim().value(), "APPLY_BUILD_RUN_FAILED");
  EXPECT_EQ(get<Deployment>(web).state, Deployment::State::failed);
  EXPECT_EQ(get<Deployment>(web).applied_revision, web + "/revisions/r-0");
  EXPECT_EQ(get<Operation>(updated.name).error.value().message, "APPLY_BUILD_RUN_FAILED");

  update();
  run_next();
  EXPECT_EQ(get<Deployment>(web).state, Deployment::State::active);
  EXPECT_EQ(call(export_state, web + "/revisions/r-0", "", false), web + "/revisions/r-0");
}

TEST_P(DeploymentsTest, RefusesSettingsThatCannotWorkOrAreNotAllowed) {
  const auto source = [](const std::string& members) {
    return R"(, "terraformBlueprint": {"gitSource": {)" + members + "}}";
  };
  for (const auto& [more, message] : std::vector<std::pair<std::string, const char*>>{
           {source(R"("repo": "/other")"), "-allow-repository /other"},
           {source(R"("repo": "https://me:pw@git.example/a")"), "holds credentials"},
           {source(R"("repo": "ext::sh -c true")"), "not the plain address"},
           {source(R"("repo": "--upload-pack=x:y")"), "not the plain address"},
           {source(R"("repo": "/git/%2e%2e/a")"), "not the plain address"},
           {source(R"("directory": "a/../..")"), "not inside the source"},
           {source(R"("ref": "--force")"), "Name a branch"},
           {R"(, "terraformBlueprint": {"uploadSource": {"upload": "u"}})", "needs one source"},
           {R"(, "terraformBlueprint": {"inputValues": {"a": {}}})", "has no value"},
           {R"(, "terraformBlueprint": {"externalValues": {"a": {"deploymentSource":
               {"deployment": "none", "outputName": "o"}}}})",
            "There is no deployment"},
           {R"(, "environment": {"A=secret": ""})", R"(variable "A" has an invalid name)"},
           {R"(, "labels": {"a b": ""})", "is not valid"},
           {R"(, "tfVersionConstraint": "1.5.7")", "behaves as version"},
           {R"(, "driftCheckInterval": "-1s")", "between a second and a year"}}) {
    const std::string members = more;
    EXPECT_FAILURE(create(members), message);
  }
  EXPECT_FAILURE(create("", "Web"), "not a valid deployment id");
  role = Role::planner;
  EXPECT_FAILURE(create(), "needs the role applier");
  EXPECT_FALSE(claim());
}

TEST_P(DeploymentsTest, ChangingLabelsAloneAppliesNothingAndHiddenValuesStay) {
  deploy(R"(, "environment": {"KEY": "hunter2"})");
  EXPECT_TRUE(update(R"(, "labels": {"team": "a"})", {"labels"}).done);
  EXPECT_FALSE(claim());
  call(update_deployment, web, redacted(get<Deployment>(web), Role::admin), Row{});
  const auto revision = get<Revision>(run_next());
  EXPECT_EQ(revision.environment.at("KEY"), "hunter2");
  EXPECT_EQ(revision.labels.at("team"), "a");
}

TEST_P(DeploymentsTest, DeletingDestroysFirstAndLeavesOnlyTheLastLog) {
  deploy();
  preview("a");
  run_next();
  EXPECT_FAILURE(call(delete_deployment, web, DeletePolicy::destroy, false), "Set force");
  const Operation deleted = call(delete_deployment, web, DeletePolicy::destroy, true);
  EXPECT_FAILURE(update(), "is being deleted");
  EXPECT_FALSE(merge("c1"));
  work(append_to_stream, deleted.metadata.run, std::string(log_stream), "gone");
  EXPECT_EQ(get<Revision>(run_next()).action, Revision::Action::destroy);

  EXPECT_TRUE(get<Operation>(deleted.name).done);
  EXPECT_FALSE(work(find<Deployment>, web));
  store->read([&](Transaction& tx) {
    EXPECT_EQ(read_stream(tx, deleted.metadata.run, log_stream), "gone");
    EXPECT_TRUE(tx.run("SELECT owner FROM loam_blobs").empty());
    EXPECT_TRUE(list<Preview>(tx, {}).empty());
  });
  create();
  EXPECT_EQ(work(list<Revision>, Selection{}).size(), 1);
}

TEST_P(DeploymentsTest, DeletingUsesTheSourceThatWasLastApplied) {
  deploy();
  update(R"(, "terraformBlueprint": {"gitSource": {"directory": "typo"}})");
  finish(claim().value(), "SOURCE_UNAVAILABLE");
  merge("unreviewed");
  const Lease lease = claim().value();
  work(await_approval, lease, get<Revision>(lease.run));

  const auto last =
      get<Revision>(call(delete_deployment, web, DeletePolicy::destroy, true).metadata.run);
  EXPECT_EQ(last.terraform_blueprint.git_source->directory, "");
  EXPECT_EQ(last.commit, get<Revision>(web + "/revisions/r-0").commit);
  call(cancel_operation, last.operation);
  EXPECT_EQ(get<Deployment>(web).terraform_blueprint.git_source->directory, "typo");
}

TEST_P(DeploymentsTest, AbandoningWaitsForARunAndForUsersOfTheOutputs) {
  create();
  const Lease lease = claim().value();
  const auto abandon = [&](const std::string& name) {
    return call(delete_deployment, name, DeletePolicy::abandon, true);
  };
  EXPECT_FAILURE(abandon(web), "is running");
  finish(lease);
  const Operation user = create(R"(, "terraformBlueprint": {"externalValues": {"a":
      {"deploymentSource": {"deployment": "web", "outputName": "o"}}}})",
                                "app");
  EXPECT_FAILURE(abandon(web), "The deployment app takes its variable a from web");
  EXPECT_TRUE(abandon(user.metadata.target).done);
  EXPECT_TRUE(get<Operation>(user.name).error);
  EXPECT_TRUE(abandon(web).done);
  EXPECT_FALSE(claim());
}

TEST_P(DeploymentsTest, APreviewInheritsWhatItLeavesOutAndGoesStale) {
  deploy(R"(, "environment": {"KEY": "k"}, "terraformBlueprint":
      {"inputValues": {"a": {"inputValue": 1}, "b": {"inputValue": 1}}})");
  role = Role::planner;
  for (const std::string more : {R"("environment": {"HTTPS_PROXY": "x"})",
                                 R"("terraformBlueprint": {"gitSource": {"repo": "/git/b"}})"}) {
    EXPECT_FAILURE(preview("a", R"({"deployment": "web", )" + more + "}"), "role applier");
  }
  preview("a", R"({"deployment": "web", "terraformBlueprint":
      {"gitSource": {"ref": "next"}, "inputValues": {"b": {"inputValue": 2}}}})");
  const std::string name = run_next();
  EXPECT_EQ(to_json(get<Preview>(name).terraform_blueprint, Form::stored),
            R"({"gitSource":{"repo":"/git/a","ref":"next"},)"
            R"("inputValues":{"a":{"inputValue":1},"b":{"inputValue":2}}})");
  EXPECT_EQ(get<Preview>(name).environment.at("KEY"), "k");

  role = Role::applier;
  call(replace_state, web, "", "", some_state);
  EXPECT_FAILURE(call(apply_preview, name), "is STALE");
}

TEST_P(DeploymentsTest, APreviewThatPlansAfterItsSettingsChangedCannotBringThemBack) {
  deploy(R"(, "environment": {"KEY": "old"})");
  preview("same");
  update();
  EXPECT_EQ(get<Preview>(run_next()).state, Preview::State::succeeded);
  run_next();

  preview("early");
  update(R"(, "environment": {"KEY": "new"})");
  EXPECT_FAILURE(call(apply_preview, run_next()), "is STALE");
}

TEST_P(DeploymentsTest, ApplyingAPreviewHoldsTheRevisionToIt) {
  deploy();
  preview("a", R"({"deployment": "web", "commit": "c1",
                   "terraformBlueprint": {"gitSource": {"ref": "feature"}}})");
  const std::string name = run_next();
  const auto revision = get<Revision>(call(apply_preview, name).metadata.run);
  EXPECT_TRUE(revision.needs_review);
  EXPECT_EQ(revision.reviewed, name);
  EXPECT_EQ(revision.commit, "c1");
  EXPECT_EQ(get<Deployment>(web).terraform_blueprint.git_source.value().ref, "");
  EXPECT_FAILURE(call(apply_preview, name), "is APPLYING");
  EXPECT_FAILURE(call(delete_preview, name), "is about to apply this preview");
  run_next();
  EXPECT_EQ(get<Preview>(name).state, Preview::State::stale);
}

TEST_P(DeploymentsTest, AnUploadIsKeptByWhatUsesIt) {
  EXPECT_FAILURE(call(store_upload, location, "PK"), "must be a .tar.gz");
  const std::string upload = call(store_upload, location, "\x1F\x8B...");
  Deployment uploaded;
  uploaded.terraform_blueprint.upload_source = {upload};
  call(create_deployment, location, "web", uploaded);
  store->write([](Transaction& tx) { tx.run("UPDATE loam_blobs SET written = 0"); });
  remove_expired(*store);
  EXPECT_FAILURE(call(create_deployment, location, "other", uploaded), "Upload the folder again");
  EXPECT_TRUE(work(find_blob, BlobKey{preview("a").metadata.run, Blob::source, upload}));
}

TEST_P(DeploymentsTest, AnImportedStateIsADraftUntilTheUnlock) {
  deploy();
  EXPECT_FAILURE(call(import_state, web, "", "", some_state), "under a lock");
  call(lock_deployment, web, Lock{.lock_id = "7"});
  call(lock_deployment, web, Lock{.lock_id = "7"});
  EXPECT_FAILURE(call(lock_deployment, web, Lock{}), "is locked by tester");
  EXPECT_FAILURE(call(replace_state, web, "", "8", some_state), "lock id 7");
  EXPECT_FAILURE(call(import_state, web, "", "7", R"({"lineage": )"), "not a state");
  EXPECT_FAILURE(update(), "Unlock it first");
  call(import_state, web, "", "7", some_state);
  EXPECT_NE(call(export_state, web, "", false), some_state);
  call(unlock_deployment, web, "7");
  EXPECT_EQ(call(export_state, web, "", false), some_state);
  EXPECT_FAILURE(call(replace_state, web, "", "7", some_state), "is not locked");
}

TEST_P(DeploymentsTest, ADriftCheckStartsOnceWhenDueAndItsResultStands) {
  deploy();
  update(R"(, "driftCheckInterval": "3600s")", {"driftCheckInterval"});
  start_drift_checks(*store, policy);
  start_drift_checks(*store, policy);
  const Lease lease = claim().value();
  EXPECT_FALSE(claim());
  auto check = get<Preview>(lease.run);
  check.counts = ChangeCounts{.drift = 2};
  work(finish_preview, lease, check);
  EXPECT_EQ(get<Deployment>(web).drift.value().state, Drift::State::drifted);

  update(R"(, "driftCheckInterval": "60s")", {"driftCheckInterval"});
  start_drift_checks(*store, Policy());
  EXPECT_FALSE(claim());
  EXPECT_EQ(get<Deployment>(web).drift.value().state, Drift::State::check_failed);
}

TEST_P(DeploymentsTest, OldPreviewsAndOperationsGoButRevisionsStay) {
  deploy();
  preview("a");
  run_next();
  store->write([](Transaction& tx) {
    tx.run("UPDATE loam_previews SET written = 0");
    tx.run("UPDATE loam_operations SET written = 0");
  });
  remove_expired(*store);
  EXPECT_TRUE(work(list<Preview>, Selection{}).empty());
  EXPECT_TRUE(work(list<Operation>, Selection{}).empty());
  EXPECT_EQ(work(list<Revision>, Selection{}).size(), 1);
}

}  // namespace
}  // namespace loam::server

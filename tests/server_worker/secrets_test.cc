#include "server/worker/run/secrets.h"

#include <string>

#include "server/model/codec.h"
#include "server/model/redaction.h"
#include "server_worker/rig.h"

namespace loam::server::worker {
namespace {

class RunSecrets : public Rig {
 protected:
  std::string all_that_a_viewer_sees(const Revision& revision) {
    std::string shown =
        log_of(revision.name) + to_json(redacted(revision, Role::viewer), Form::shown);
    for (const Blob kind :
         {Blob::plan_html, Blob::plan_markdown, Blob::resource_changes, Blob::resources})
      shown += blob(revision.name, kind);
    return shown;
  }
};
LOAM_ON_SQLITE(RunSecrets);

TEST(WorkersSecrets, AreMaskedWholeWhereTheyOverlapAndInEitherUnicodeForm) {
  Secrets secrets;
  for (const char* secret : {"first-shared", "shared-second", "cafe\u0301-secret"})
    secrets.add_variable("KEY", secret);
  secrets.add_variable("AWS_REGION", "eu-west-1");
  EXPECT_EQ(secrets.masked("first-shared-second cafe\u0301-secret eu-west-1"),
            "(sensitive value) (sensitive value) eu-west-1");
}

TEST_P(RunSecrets, SecretsAndOtherDeploymentsSensitiveOutputsStayHidden) {
  repository.commit({{"base/main.tf", R"(
output "key" {
  value     = "key-of-the-base"
  sensitive = true
})"},
                     {"infra/main.tf", R"(
variable "out" {}
variable "key" {}
variable "token" {}
resource "terraform_data" "a" {
  input = { key = var.key, header = "Bearer ${var.token}" }
  provisioner "local-exec" { command = "env | tee ${var.out}/env" }
}
output "key" { value = var.key }
)"}});
  start_worker({"-pass-env=SHARED"}, {{{"SHARED", "shared-by-all"}, {"OWN", "the-worker's"}}});
  Deployment base = wanted();
  base.terraform_blueprint.git_source->directory = "base";
  create(base, "base");
  Deployment user = wanted();
  user.environment = {{"TF_VAR_token", "a \"quoted\" token"}, {"LOAM_GIT_TOKEN", "for-git-only"}};
  user.terraform_blueprint.external_values["key"] = {{"base", "key"}};
  const Revision applied = revision_of(create(user));
  ASSERT_EQ(applied.state, Revision::State::applied);
  EXPECT_TRUE(applied.apply_results->outputs.at("key").sensitive);
  EXPECT_TRUE(holds(blob(app, Blob::state), "key-of-the-base"));

  const std::string environment = read_file(out("env"));
  EXPECT_TRUE(holds(environment, "SHARED=shared-by-all"));
  EXPECT_FALSE(holds(environment, "the-worker's"));
  EXPECT_FALSE(holds(environment, "for-git-only"));
  std::string shown = log_of(applied.name);
  EXPECT_TRUE(holds(shown, "SHARED=(sensitive value)"));
  for (const Blob kind : {Blob::plan_html, Blob::plan_markdown, Blob::resource_changes})
    shown += blob(applied.name, kind);
  for (const char* secret : {"key-of-the-base", "quoted", "shared-by-all"})
    EXPECT_FALSE(holds(shown, secret));

  user.terraform_blueprint.external_values["key"] = {{"base", "other"}};
  EXPECT_EQ(revision_of(create(user, "other")).error_code, "EXTERNAL_VALUE_SOURCE_IMPORT_FAILED");
}

TEST_P(RunSecrets, SensitiveInputsStayHiddenWhereTheyLoseTheirMark) {
  repository.commit({{"infra/main.tf", R"(
variable "out" {}
variable "key" { sensitive = true }
resource "terraform_data" "copy" { input = var.key }
resource "terraform_data" "echo" {
  triggers_replace = terraform_data.copy.id
  provisioner "local-exec" { command = "echo got ${terraform_data.copy.output}" }
})"}});
  start_worker();
  Deployment deployment = wanted();
  deployment.terraform_blueprint.input_values["key"] = {{R"("first-secret")"}};
  const Revision applied = revision_of(create(deployment));
  ASSERT_EQ(applied.state, Revision::State::applied);
  EXPECT_TRUE(holds(log_of(applied.name), "got (sensitive value)"));
  EXPECT_FALSE(holds(log_of(applied.name), "first-secret"));

  Preview next;
  next.deployment = app;
  next.terraform_blueprint.input_values["key"] = {{R"("second-secret")"}};
  const std::string changes = blob(preview_of(start_preview(next)).name, Blob::resource_changes);
  EXPECT_TRUE(holds(changes, R"("path":"output")"));
  EXPECT_FALSE(holds(changes, "-secret"));
}

TEST_P(RunSecrets, StayHiddenInAddressesAndAsNumbers) {
  repository.commit({{"infra/main.tf", R"(
variable "out" {}
variable "key" {}
variable "pin" { type = number }
resource "terraform_data" "a" {
  for_each = toset([var.key])
  input    = var.pin
})"}});
  start_worker();
  Deployment deployment = wanted();
  deployment.environment = {{"TF_VAR_key", "key-of-an-instance"}, {"TF_VAR_pin", "918273645"}};
  const Revision applied = revision_of(create(deployment));
  ASSERT_EQ(applied.state, Revision::State::applied);
  EXPECT_EQ(resources_of(applied), R"x(terraform_data.a["(sensitive value)"] RECONCILED)x");
  for (const char* secret : {"key-of-an-instance", "918273645"})
    EXPECT_FALSE(holds(all_that_a_viewer_sees(applied), secret));
}

TEST_P(RunSecrets, ThatATreeGivesToPlainVariablesStayHidden) {
  const std::string module = R"(
variable "given" {}
resource "terraform_data" "a" { input = var.given }
output "copy" { value = var.given }
output "open" { value = "for all" }
output "key" {
  value     = "key-of-a-unit"
  sensitive = true
})";
  repository.commit({{"infra/db/main.tf", module},
                     {"infra/db/terragrunt.hcl", R"(inputs = { given = sensitive("from-sops") })"},
                     {"infra/app/main.tf", module},
                     {"infra/app/terragrunt.hcl", R"(
dependency "db" { config_path = "../db" }
inputs = { given = dependency.db.outputs.key })"}});
  start_worker();
  // The second has nothing to change.
  for (const Revision& applied : {revision_of(create(wanted())), revision_of(update())}) {
    ASSERT_EQ(applied.state, Revision::State::applied);
    EXPECT_FALSE(applied.apply_results->outputs.at("app/open").sensitive);
    for (const char* secret : {"from-sops", "key-of-a-unit"})
      EXPECT_FALSE(holds(all_that_a_viewer_sees(applied), secret));
  }
}

TEST_P(RunSecrets, OfTheStateStayHiddenWhereAnErrorQuotesThem) {
  repository.commit({{"infra/main.tf", preamble + R"x(
resource "test_file" "a" {
  path   = "${var.out}/a"
  secret = join("-", ["made", "by", "a", "provider"])
}
resource "terraform_data" "b" { input = { list = [sensitive(join("-", ["deep", "down"]))] } }
resource "terraform_data" "fails" {
  lifecycle {
    precondition {
      condition = terraform_data.b.id == test_file.a.id
      error_message = nonsensitive("got ${test_file.a.secret}, ${terraform_data.b.input.list[0]}")
    }
  }
})x"}});
  const std::string masked = "got (sensitive value), (sensitive value)";
  start_worker();
  // It fails in the apply that makes the secrets, and from then on in each plan.
  const Revision failed = revision_of(create(wanted()));
  EXPECT_TRUE(holds(failed.tf_errors.at(0).error_description, masked));
  const Preview planned = preview();
  EXPECT_TRUE(holds(planned.tf_errors.at(0).error_description, masked));
  EXPECT_FALSE(holds(log_of(failed.name) + log_of(planned.name), "made-by-a-provider"));
}

}  // namespace
}  // namespace loam::server::worker

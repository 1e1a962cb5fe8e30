#include <fmt/core.h>
#include <gtest/gtest.h>

#include <utility>

#include "archive_writer/archive_writer.h"
#include "base/file.h"
#include "config/shared_parse.h"
#include "http_server/http_server.h"
#include "project/concealment.h"
#include "stack/aws/bootstrap.h"
#include "stack/copy/mirror.h"
#include "stack/copy/source.h"
#include "stack/paths.h"
#include "stack/tree/tree.h"
#include "support/support.h"

namespace loam::stack {
namespace {

TEST(Paths, GlobsKeepStarsWithinAFolder) {
  EXPECT_TRUE(matches_glob("prod/*", "prod/app"));
  EXPECT_FALSE(matches_glob("prod/*", "prod/eu/app"));
  EXPECT_TRUE(matches_glob("prod/**/{app,db}", "prod/db"));
  EXPECT_FALSE(matches_glob("a.[!x]", "a.x"));
  EXPECT_FALSE(matches_glob("{open", "open"));
  EXPECT_EQ(relative_path("/a/b/c", "/a/d"), "../../d");
}

TEST(Source, IsSplitIntoPackageFolderAndVersion) {
  const Source local = Source::parse("../../modules//net", "/tree/live/net", {});
  EXPECT_EQ(local.package, "/tree/modules");
  EXPECT_EQ(local.subfolder, "net");
  const Source git = Source::parse("git::https://example.com/r.git//net?ref=v1", "/", {});
  EXPECT_EQ(git.package, "git::https://example.com/r.git?ref=v1");
  EXPECT_EQ(git.identity, "git::https://example.com/r.git");
  const Source registry = Source::parse("tfr://example.com/a/b/c//inner?version=1.2.0", "/", {});
  EXPECT_EQ(registry.package, "example.com/a/b/c");
  EXPECT_EQ(registry.subfolder, "inner");
  EXPECT_EQ(registry.version, "1.2.0");
}

TEST(Mirror, RemovesOnlyWhatItWroteAndKeepsTheLaterState) {
  const test::TemporaryDirectory copy;
  copy.write("app/.loam-manifest", read_file(STACK_FIXTURES "/manifest-1"));
  copy.write("label/main.tf", "stale");
  copy.write("app/tfplan", "saved");
  copy.write("app/terraform.tfstate", R"({"lineage":"l","serial":10})");
  const Listing files{
      {copy.path("app/terraform.tfstate"), {.contents = R"({"lineage":"l","serial":9})"}}};
  mirror(copy.path(), copy.path("app"), files, "other");
  EXPECT_FALSE(copy.exists("label/main.tf"));
  EXPECT_TRUE(copy.exists("app/tfplan"));
  EXPECT_EQ(copy.read("app/terraform.tfstate"), R"({"lineage":"l","serial":10})");
}

class Aws : public testing::Test {
 protected:
  /// Each role's key is its name, which is also its account.
  test::HttpReply answer(const test::HttpRequest& request) {
    if (request.method == "HEAD") return {request.path.starts_with("/old") ? 200 : 404};
    if (request.header("X-Amz-Target").ends_with("DescribeTable") &&
        request.body.find("new-locks") != std::string::npos && !has_table)
      return {400, R"({"__type":"com.amazonaws.dynamodb.v20120810#ResourceNotFoundException"})"};
    if (request.header("X-Amz-Target").ends_with("CreateTable")) has_table = true;
    if (!request.header("X-Amz-Target").empty())
      return {200, R"({"Table":{"TableStatus":"ACTIVE"}})"};
    if (request.body.starts_with("Action=ListAccountAliases"))
      return {200, "<R><AccountAliases><member>acme</member></AccountAliases></R>"};
    const std::string role = net::field(net::decode_query(request.body), "RoleArn");
    if (!role.empty()) {
      return {200,
              "<R><Credentials><AccessKeyId>" + file_name(role) +
                  "</AccessKeyId><SecretAccessKey>s</SecretAccessKey><SessionToken>t</"
                  "SessionToken><Expiration>2999-01-01T00:00:00Z</Expiration></Credentials></R>"};
    }
    const bool is_red = request.header("Authorization").find("=red/") != std::string::npos;
    return {200, std::string("<R><Account>") + (is_red ? "red" : "base") + "</Account></R>"};
  }

  test::TemporaryDirectory folder;
  bool has_table = false;  // Only the server uses it.
  test::HttpServer server{[this](const test::HttpRequest& request) { return answer(request); }};
  Environment environment{{{"AWS_ENDPOINT_URL", server.url()},
                           {"AWS_ENDPOINT_URL_STS", server.url()},
                           {"AWS_EC2_METADATA_DISABLED", "true"},
                           {"AWS_ACCESS_KEY_ID", "base"},
                           {"AWS_SECRET_ACCESS_KEY", "s"},
                           {"HOME", folder.path()},
                           {"HTTPS_PROXY", "http://127.0.0.1:9"},
                           {"HTTP_PROXY", "http://127.0.0.1:9"}}};
  Cancellation cancellation;
  Diagnostics diagnostics;

  std::vector<std::string> bootstrap(const char* backend, const char* bucket,
                                     const char* table = "") {
    Section block;
    block.settings["backend"] = {Value::string(backend)};
    block.settings["config"] = {
        Value::object({{"bucket", Value::string(bucket)},
                       {"dynamodb_table", Value::string(table)},
                       {"dynamodb_table_tags", Value::object({{"team", Value::string("red")}})},
                       {"key", Value::string("k")},
                       {"region", Value::string("eu-west-1")},
                       {"use_path_style", Value::boolean(true)},
                       {"skip_bucket_enforced_tls", Value::boolean(true)}})};
    return bootstrap_backend(block, {folder.path(), folder.path(), environment, &cancellation},
                             diagnostics);
  }
};

TEST_F(Aws, ARoleServesOnlyItsOwnUnit) {
  const std::string include = "include { path = \"../root.hcl\" }\n";
  const std::string account = "locals { id = get_aws_account_id() }\ninputs = { own = local.id }\n";
  folder.write("root.hcl", "locals { id = get_aws_account_id() }\ninputs = { root = local.id }");
  folder.write("a/terragrunt.hcl",
               include + account + "iam_role = \"arn:aws:iam::123456789012:role/red\"");
  folder.write("b/terragrunt.hcl", include + account);
  folder.write(".aws/credentials",
               "[default]\naws_access_key_id = base\naws_secret_access_key = s\n");
  const auto seen = [&] {
    Session session({.directory = folder.path(), .environment = environment, .all = true},
                    cancellation, [](std::string_view) {});
    const Tree tree(session, diagnostics);
    std::string text;
    for (const Unit* unit : tree.order()) {
      const Value inputs = unit->draft.merged.value("inputs");
      text += fmt::format("{}: own {}, root {}, runs as {}. ", unit->name,
                          inputs.get("own").as_string(), inputs.get("root").as_string(),
                          session.environment(unit->role).get("AWS_ACCESS_KEY_ID"));
    }
    return text;
  };
  EXPECT_EQ(seen(), "a: own base, root base, runs as red. b: own base, root base, runs as base. ");
  environment.variables.erase("AWS_ACCESS_KEY_ID");
  environment.variables.erase("AWS_SECRET_ACCESS_KEY");
  EXPECT_EQ(seen(), "a: own red, root base, runs as red. b: own base, root base, runs as . ");
  EXPECT_EQ(test::codes(diagnostics), test::Codes{});
}

TEST_F(Aws, OnlyAMissingBucketIsCreated) {
  EXPECT_TRUE(bootstrap("s3", "old").empty());
  EXPECT_EQ(bootstrap("s3", "new"), std::vector<std::string>{"the S3 bucket new"});
  std::string written;
  for (const test::HttpRequest& request : server.requests()) {
    if (request.method == "PUT") written += request.path + request.query + " ";
  }
  EXPECT_EQ(written, "/new/ /new/publicAccessBlock /new/versioning /new/encryption ");
  EXPECT_TRUE(bootstrap("gcs", "new").empty());
  EXPECT_EQ(test::codes(diagnostics), test::Codes{"unsupported-bootstrap"});
}

TEST_F(Aws, OnlyAMissingLockTableIsCreated) {
  EXPECT_TRUE(bootstrap("s3", "old", "old-locks").empty());
  EXPECT_EQ(bootstrap("s3", "old", "new-locks"),
            std::vector<std::string>{"the DynamoDB table new-locks"});
  EXPECT_TRUE(bootstrap("s3", "old", "new-locks").empty());
  std::string created;
  for (const test::HttpRequest& request : server.requests()) {
    if (request.header("X-Amz-Target").ends_with("CreateTable")) created += request.body;
  }
  EXPECT_EQ(created, R"({"TableName":"new-locks","BillingMode":"PAY_PER_REQUEST",)"
                     R"("AttributeDefinitions":[{"AttributeName":"LockID","AttributeType":"S"}],)"
                     R"("KeySchema":[{"AttributeName":"LockID","KeyType":"HASH"}],)"
                     R"("Tags":[{"Key":"team","Value":"red"}]})");
}

TEST_F(Aws, GivesTheAliasOfTheAccount) {
  folder.write("terragrunt.hcl", "inputs = { alias = get_aws_account_alias() }");
  Session session({.directory = folder.path(), .environment = environment}, cancellation,
                  [](std::string_view) {});
  const UnitSettings unit = read_unit(session, {folder.path("terragrunt.hcl")}, diagnostics);
  EXPECT_EQ(unit.merged.value("inputs").get("alias").as_string(), "acme");
}

TEST(Source, ComesFromARegistryWithItsTokenAndIsAskedForAgainAfterAFailure) {
  bool is_published = false;
  const test::HttpServer registry(
      [&](const test::HttpRequest& request) -> test::HttpReply {
        if (request.path == "/.well-known/terraform.json")
          return {200, R"({"modules.v1":"/m/"})", {{"Content-Type", "application/json"}}};
        if (request.path == "/net.zip")
          return {200, test::make_archive("zip", {{"inner/main.tf", "# 1.2.0"}})};
        if (request.header("Authorization") != "Bearer token") return {401};
        if (!std::exchange(is_published, true)) return {404};
        if (request.path == "/m/acme/net/aws/versions")
          return {200, R"({"modules":[{"versions":[{"version":"1.2.0"},{"version":"1.3.0"}]}]})"};
        if (request.path != "/m/acme/net/aws/1.2.0/download") return {404};
        return {204, "", {{"X-Terraform-Get", "/net.zip"}}};
      },
      test::HttpServer::Scheme::https);
  const test::TemporaryDirectory folder;
  folder.write("authority.pem", test::HttpServer::certificate());
  const Options options{.directory = folder.path(),
                        .environment = {{{"HOME", folder.path()},
                                         {"SSL_CERT_FILE", folder.path("authority.pem")},
                                         {"HTTPS_PROXY", "http://127.0.0.1:9"},
                                         {"NO_PROXY", "127.0.0.1"},
                                         {"TG_TF_DEFAULT_REGISTRY_HOST", registry.authority()},
                                         {"TG_TF_REGISTRY_TOKEN", "token"}}}};
  const Cancellation cancellation;
  Session session(options, cancellation, [](std::string_view) {});
  const Source source = Source::parse("tfr:///acme/net/aws//inner?version=1.2.0", "/", options);
  Diagnostics first;
  EXPECT_EQ(source.folder(session, {}, {}, first), "");
  Diagnostics second;
  const std::string package = source.folder(session, {}, {}, second);
  ASSERT_EQ(test::codes(second), test::Codes{});
  EXPECT_EQ(read_file(package + "/inner/main.tf"), "# 1.2.0");
}

TEST(Sharing, ParsesEqualFilesOnceWhileItLasts) {
  const auto parse = [](const char* name, const char* text) {
    Diagnostics diagnostics;
    return config::parse_shared(std::make_shared<SourceFile>(name, text), diagnostics).body;
  };
  hcl::BodyPtr first;
  {
    const Sharing sharing;
    first = parse("main.tf", "a = 1");
    EXPECT_EQ(parse("main.tf", "a = 1"), first);
    EXPECT_NE(parse("main.tf", "a = 2"), first);
    EXPECT_NE(parse("other.tf", "a = 1"), first);
  }
  EXPECT_NE(parse("main.tf", "a = 1"), first);
}

TEST(Secrets, OfAPlanAreMarkedWhereItsNoteSays) {
  const Value before =
      Value::object({{"id", Value::string("for swordfish")},
                     {"name", Value::string("open")},
                     {"tags", Value::object({{"key", Value::string("derived")}})}});
  plan::Plan plan{
      .variables = {{"password", Value::string("swordfish")}},
      .changes = {{.address = {.resource = {.type = "thing", .name = "a"}}, .before = before}},
      .outputs = {{.name = "open"}, {.name = "url", .after = Value::string("derived")}}};
  EXPECT_FALSE(project::concealed(plan));
  plan.origin.files[".loam/secrets"] = read_file(STACK_FIXTURES "/secrets-1.json");
  const plan::Plan shown = project::concealed(plan).value_or(plan);
  const Value& object = shown.changes.front().before;
  EXPECT_TRUE(object.get("id").is_sensitive());
  EXPECT_FALSE(object.get("name").is_sensitive());
  EXPECT_TRUE(object.get("tags").get("key").is_sensitive());
  EXPECT_FALSE(shown.outputs.front().sensitive);
  EXPECT_TRUE(shown.outputs.back().sensitive);
}

TEST(CommandLine, OnlyANamedOutputIsAskedForItsValue) {
  EXPECT_TRUE((CommandLine{{"output", "name", "-no-color"}}.asks_for_values()));
  EXPECT_FALSE((CommandLine{{"output", "-var", "a=1"}}.asks_for_values()));
}

TEST(CommandLine, AddsFlagsAfterBothWordsOfAName) {
  EXPECT_EQ((CommandLine{{"sdk", "check"}}.with({"-no-color"}).words),
            (std::vector<std::string>{"sdk", "check", "-no-color"}));
}

}  // namespace
}  // namespace loam::stack

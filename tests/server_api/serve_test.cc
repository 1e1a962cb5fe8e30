#include <fmt/core.h>
#include <gtest/gtest.h>
#include <sys/stat.h>

#include <string>
#include <tuple>
#include <vector>

#include "base/file.h"
#include "base/strings.h"
#include "base/thread.h"
#include "http_server/http_server.h"
#include "real_server/real_server.h"
#include "server/model/codec.h"
#include "server_api/api_fixture.h"
#include "support/failure.h"

namespace loam::server::api {
namespace {

using test::RunningServer;
using Words = std::vector<std::string>;

bool has(const std::string& text, std::string_view part) {
  return text.find(part) != std::string::npos;
}

TEST(Serve, StartsWithNoSetUpAndKeepsItsData) {
  const test::TemporaryDirectory folder;
  const RunningServer::Options options{.store = {.data_directory = folder.path("data")}};
  RunningServer first(options);
  EXPECT_TRUE(has(first.output(), "Made an admin token"));
  EXPECT_EQ(folder.read("data/address"), first.url() + '\n');
  struct stat file{};
  ASSERT_EQ(::stat(folder.path("data/admin-token").c_str(), &file), 0);
  EXPECT_EQ(file.st_mode & 0777U, 0600U);
  const std::string viewer = first.make_token("viewer");
  EXPECT_TRUE(first.stop().succeeded()) << first.output();
  EXPECT_FALSE(folder.exists("data/address"));

  const RunningServer second(options);
  EXPECT_FALSE(has(second.output(), "Made an admin token"));
  EXPECT_EQ(second.admin_token(), first.admin_token());
  EXPECT_EQ(second.call("GET", "caller", {}, viewer).status, 200);
}

TEST(Serve, AShutdownEndsWaitsAndLogsJson) {
  ServedApi api;
  api.create("web");
  test::ApiReply reply;
  {
    const Thread following([&] {
      (void)test::failure_of(
          [&] { reply = api.server.get(web + "/revisions/r-0/logs?waitSeconds=30"); });
    });
    api.get(web);
    EXPECT_TRUE(api.server.stop().succeeded());
  }
  EXPECT_FALSE(reply.at("done").is_true());
  Words events;
  const std::string output = api.server.output();
  for (const std::string_view line : split(output, '\n')) {
    if (line.starts_with('{')) events.emplace_back(parse_json(line).root()["event"].text());
  }
  EXPECT_EQ(events.front(), "server.started");
  EXPECT_EQ(events.back(), "server.stopped");
  EXPECT_TRUE(has(output, R"("route":"deployments.get","target":")" + web + R"(","status":200)"));
}

TEST(Serve, CountsForPrometheus) {
  ServedApi api;
  api.deploy();
  api.create("next");
  api.get(web, "");
  const std::string metrics = api.get("/metrics").body;
  for (const char* line :
       {R"(loam_http_requests_total{route="deployments.create",code="200"} 2)",
        R"(loam_http_requests_total{route="deployments.get",code="401"} 1)",
        R"(loam_http_request_duration_seconds_bucket{route="deployments.create",le="+Inf"} 2)",
        R"(loam_deployments{state="ACTIVE"} 1)", R"(loam_revisions{state="FAILED"} 0)",
        R"(loam_runs{state="QUEUED"} 1)"}) {
    EXPECT_TRUE(has(metrics, fmt::format("\n{}\n", line))) << line << '\n' << metrics;
  }
}

TEST(Serve, StartsDriftChecks) {
  ServedApi api;
  api.create("web", R"(, "driftCheckInterval": "1s")");
  api.finish(api.claim());
  test::wait_until("a check", [&] { return !column(api.get(here + "/previews")).empty(); });
  EXPECT_TRUE(api.get(here + "/previews").at("previews.0.driftCheck").is_true());
}

TEST(Serve, SpeaksTls) {
  const test::TemporaryDirectory folder;
  folder.write("cert.pem", test::HttpServer::certificate());
  folder.write("key.pem", test::HttpServer::private_key());
  ServedApi api({}, {"-tls-cert=" + folder.path("cert.pem"), "-tls-key=" + folder.path("key.pem")});
  api.deploy();
  ASSERT_TRUE(api.server.url().starts_with("https://127.0.0.1:"));
  EXPECT_TRUE(
      api.call("POST", web + ":exportState").text("signedUri").starts_with(api.server.url()));
  EXPECT_TRUE(api.server.call("POST", "/session", "token=" + api.server.admin_token(), "")
                  .header("Set-Cookie")
                  .ends_with("; Secure"));
  EXPECT_THROW((void)api.server.get(replace_all(api.server.url(), "https", "http")),
               net::HttpError);
}

TEST(Serve, RefusesOptionsThatCannotWork) {
  const RunningServer server;
  const test::TemporaryDirectory folder;
  folder.write("cert.pem", test::HttpServer::certificate());
  folder.write("empty", "");
  const std::vector<std::tuple<Words, std::string, std::string>> cases{
      {{"-listen=:0"}, "cannot-listen", "-allow-plain-http"},
      {{"-listen=8420"}, "cannot-listen", "port"},
      {{"-listen=127.0.0.1:99999"}, "cannot-listen", "port"},
      {{"-listen=" + server.url().substr(7)}, "cannot-listen", "in use"},
      {{"-tls-cert=cert.pem"}, "cannot-listen", "-tls-key"},
      {{"-tls-cert=empty", "-tls-key=empty"}, "bad-server-option", "PEM"},
      {{"-tls-cert=cert.pem", "-tls-key=cert.pem"}, "", "belong together"},
      {{"-rate-limit=-1"}, "", "rate-limit"},
  };
  for (auto [words, code, part] : cases) {
    words.insert(words.begin(), {"serve", "-listen=127.0.0.1:0", "-workers=0"});
    const ProcessResult result = server.run_loam(words, folder.path());
    EXPECT_EQ(result.status.code, 1) << words.back();
    EXPECT_TRUE(has(result.errors, code) && has(replace_all(result.errors, "\n", " "), part))
        << result.errors;
  }
}

TEST(Tokens, AreManagedOnTheStoreWithoutAToken) {
  const RunningServer server;
  const auto tokens = [&](Words words) {
    words.insert(words.begin(), "tokens");
    words.push_back("-data-dir=" + server.data_directory());
    return server.run_loam(words);
  };
  EXPECT_EQ(tokens({"revoke", "admin"}).output, "Revoked tokens/admin.\n");
  EXPECT_EQ(server.get("caller").status, 401);
  const std::string secret(
      trim(tokens({"create", "-role=admin", "-description=Spare", "new"}).output));
  EXPECT_EQ(server.call("GET", "tokens", {}, secret).text("tokens.0.name"), "tokens/new");
  EXPECT_EQ(tokens({"list"}).output,
            "ID   ROLE     EXPIRES                   DESCRIPTION\n"
            "new  admin    never                     Spare\n");
  const JsonDocument made = parse_json(tokens({"create", "-json", "-expires=24h"}).output);
  EXPECT_EQ(made.root()["role"].text(), "viewer");
  EXPECT_GT(made.root()["expireTime"].text(), made.root()["createTime"].text());
  EXPECT_EQ(parse_json(tokens({"list", "-json"}).output).root()["tokens"].children().size(), 2);

  EXPECT_TRUE(has(tokens({"create", "new"}).errors, "token-refused"));
  EXPECT_TRUE(has(tokens({"revoke", "admin"}).errors, "token-refused"));
  EXPECT_TRUE(has(tokens({"create", "-role=root"}).errors, "bad-server-option"));
  EXPECT_TRUE(has(server.run_loam({"tokens", "list", "-data-dir=slip"}).errors, "No server"));
}

/// Each engine keeps a state on the server, and respects its lock.
class BackendClient : public testing::TestWithParam<const char*> {};

TEST_P(BackendClient, AppliesThroughTheServer) {
  const std::string engine =
      GetParam() == std::string("loam") ? RunningServer::program() : test::find_program(GetParam());
  if (engine.empty()) GTEST_SKIP() << "tofu is not on the PATH.";
  ServedApi api;
  api.deploy();
  api.call("DELETE", web + "/state");
  const test::TemporaryDirectory folder;
  folder.write("main.tf",
               "terraform {\n  backend \"http\" {}\n}\nresource \"terraform_data\" \"a\" {}\n");
  Environment environment = api.server.client_environment();
  for (const char* name : {"TF_HTTP_ADDRESS", "TF_HTTP_LOCK_ADDRESS", "TF_HTTP_UNLOCK_ADDRESS"}) {
    environment.variables[name] = fmt::format("{}/v1/{}/state", api.server.url(), web);
  }
  environment.variables.insert(
      {{"TF_HTTP_USERNAME", "token"}, {"TF_HTTP_PASSWORD", api.server.make_token("applier")}});
  const auto run = [&](Words words, int status) {
    words.insert(words.begin(), engine);
    const ProcessResult result = run_process({words, folder.path(), environment});
    EXPECT_EQ(result.status.code, status) << words[1] << result.output << result.errors;
    return result.errors;
  };
  run({"init"}, 0);
  run({"apply", "-auto-approve"}, 0);
  EXPECT_EQ(api.get(web + "/state").text("resources.0.type"), "terraform_data");
  run({"plan", "-detailed-exitcode"}, 0);

  api.call("POST", web + ":lock");
  const std::string id = api.get(web + ":exportLock").text("lockId");
  EXPECT_TRUE(has(run({"plan"}, 1), id));
  run({"force-unlock", "-force", id}, 0);
  EXPECT_EQ(api.get(web).text("lockState"), "UNLOCKED");
}
INSTANTIATE_TEST_SUITE_P(Engines, BackendClient, testing::Values("loam", "tofu"));

}  // namespace
}  // namespace loam::server::api

#include <gtest/gtest.h>

#include <memory>
#include <optional>
#include <set>
#include <string>
#include <tuple>
#include <vector>

#include "base/hash.h"
#include "base/strings.h"
#include "base/thread.h"
#include "base/version.h"
#include "server/api/route.h"
#include "server/model/names.h"
#include "server/store/blobs.h"
#include "server/store/tables.h"
#include "server_api/api_fixture.h"

namespace loam::server::api {
namespace {

using test::ApiReply;

const std::string first_revision = web + "/revisions/r-0";
const std::string a_preview = here + "/previews/p";

class Rest : public test::DatabaseTest {
 protected:
  void SetUp() override {
    DatabaseTest::SetUp();
    if (!IsSkipped()) api = std::make_unique<ServedApi>(store_options);
  }
  void preview() {
    api->call("POST", here + "/previews?previewId=p", R"({"deployment": "web"})");
    api->finish(api->claim());
  }
  std::string lock() {
    EXPECT_TRUE(api->call("POST", web + ":lock").at("done").is_true());
    return R"({"lockId": ")" + api->get(web + ":exportLock").text("lockId") + "\"}";
  }
  std::string exported(const std::string& owner, const std::string& body = {}) {
    return api->get(api->call("POST", owner + ":exportState", body).text("signedUri"), "").body;
  }
  std::string listed(const std::string& collection, const net::Fields& query,
                     const std::optional<std::string>& token = {}) {
    return column(api->get(collection + '?' + net::encode_query(query), token));
  }

  std::unique_ptr<ServedApi> api;
};
LOAM_ON_BOTH_DATABASES(Rest);

TEST_P(Rest, TakesADeploymentThroughItsLife) {
  const ApiReply created = api->create("web", R"(, "labels": {"team": "a", "tier": "b"})");
  EXPECT_EQ(created.text("metadata.target"), web);
  EXPECT_EQ(api->get(web).text("state"), "CREATING");
  EXPECT_REFUSED(api->create("web"), 409, "web");
  api->finish(api->claim());
  EXPECT_EQ(api->get(created.text("name")).text("response.state"), "ACTIVE");
  EXPECT_EQ(api->get(first_revision).text("applyResults.outputs.url.value"), "open");

  api->call("PATCH", web + "?update_mask=labels.team", R"({"labels": {"team": "c", "x": "y"}})");
  EXPECT_EQ(JsonWriter().copy(api->get(web).at("labels")).take(), R"({"team":"c","tier":"b"})");
  EXPECT_REFUSED(api->call("PATCH", web + "?updateMask=lables", "{}"), 400, "lables");
  const ApiReply replaced =
      api->call("PATCH", web + "?updateMask=*",
                R"({"terraformBlueprint": {"gitSource": {"repo": "/git/b"}}})");
  EXPECT_TRUE(api->get(web).at("labels").is_null());
  EXPECT_EQ(column(api->get(web + "/revisions")), "r-0 r-1");
  EXPECT_EQ(api->call("POST", replaced.text("name") + ":cancel").status, 200);
  EXPECT_EQ(api->get(replaced.text("name")).text("error.code"), "1");
  EXPECT_EQ(api->call("DELETE", replaced.text("name")).status, 200);
  EXPECT_EQ(api->get(replaced.text("name")).status, 404);

  EXPECT_REFUSED(api->call("DELETE", web), 400, "force");
  EXPECT_REFUSED(api->call("DELETE", web + "?force=true&deletePolicy=KEEP"), 400, "ABANDON");
  api->server.await(api->call("DELETE", web + "?force=true&deletePolicy=ABANDON"));
  EXPECT_EQ(api->get(web).text("error.status"), "NOT_FOUND");
}

TEST_P(Rest, RepeatsOfARequestIdChangeNothingEvenAtOnce) {
  const std::string id = "&requestId=" + random_uuid();
  EXPECT_REFUSED(api->create("web", R"(, "tfVersionConstraint": "< 1.0")", id), 400, "version");
  const std::string name = api->create("web", {}, id).text("name");  // A refusal used up nothing.
  api->finish(api->claim());
  const ApiReply again = api->create("web", {}, id);
  EXPECT_EQ(again.text("name"), name);
  EXPECT_TRUE(again.at("done").is_true());
  EXPECT_NE(api->create("other", {}, id).text("name"), name);

  const test::RunningServer second(
      {.store = store_options, .flags = {"-workers=0", "-allow-repository=*"}});
  const std::string patch = web + "?updateMask=environment&requestId=" + random_uuid();
  std::vector<std::string> names(6);
  {
    std::vector<std::unique_ptr<Thread>> callers(names.size());
    for (std::size_t i = 0; i < names.size(); ++i) {
      callers[i] = std::make_unique<Thread>([&, i] {
        names[i] = (i % 2 == 0 ? api->server : second).call("PATCH", patch, "{}").text("name");
      });
    }
  }
  EXPECT_EQ(std::set(names.begin(), names.end()).size(), 1);
  EXPECT_EQ(column(api->get(web + "/revisions")), "r-0 r-1");
  for (const char* bad : {"7", "00000000-0000-0000-0000-000000000000"}) {
    EXPECT_REFUSED(api->create("b", {}, std::string("&requestId=") + bad), 400, "UUID");
  }
}

TEST_P(Rest, PagesHoldWhileRecordsComeAndGo) {
  for (const char* id : {"c", "a", "e", "b", "d"}) api->create(id);
  const std::string all = here + "/deployments";
  const auto paged = [&](const std::string& order) {
    std::string seen;
    std::string token;
    do {
      const ApiReply page = api->get(
          all + '?' +
          net::encode_query({{"pageSize", "2"}, {"orderBy", order}, {"pageToken", token}}));
      seen += column(page) + '|';
      token = page.text("nextPageToken");
    } while (!token.empty());
    return seen;
  };
  EXPECT_EQ(paged(""), "c a|e b|d|");
  EXPECT_EQ(paged("create_time desc"), "d b|e a|c|");
  EXPECT_EQ(paged("state, name desc"), "e d|c b|a|");
  EXPECT_EQ(paged("labels.none"), "c a|e b|d|");

  const std::string token = api->get(all + "?pageSize=2&orderBy=name").text("nextPageToken");
  api->create("aa");
  api->create("bb");
  EXPECT_EQ(listed(all, {{"orderBy", "name"}, {"pageToken", token}}), "bb c d e");
  EXPECT_REFUSED(api->get(all + "?pageToken=" + token), 400, "pageToken");
  EXPECT_REFUSED(api->get(all + "?pageToken=%25%25"), 400, "pageToken");
  EXPECT_REFUSED(api->get(all + "?pageSize=-1"), 400, "pageSize");
  EXPECT_REFUSED(api->get(all + "?orderBy=labels"), 400, "has parts");
  EXPECT_REFUSED(api->get(all + "?orderBy=name+down"), 400, "down");
}

TEST_P(Rest, ListsNarrowByParentAndFilter) {
  api->deploy();
  preview();
  api->call("POST", "projects/other/locations/local/deployments?deploymentId=far",
            R"({"terraformBlueprint": {"gitSource": {"repo": "/git/a"}}})");
  EXPECT_EQ(listed(here + "/deployments", {}), "web");
  EXPECT_EQ(listed("projects/-/locations/-/deployments", {}), "web far");
  EXPECT_EQ(listed("projects/other/locations/-/deployments", {}), "far");
  EXPECT_EQ(listed("projects/-/locations/-/deployments", {{"filter", "state=CREATING"}}), "far");
  EXPECT_EQ(listed(here + "/deployments/-/revisions", {}), "r-0");
  EXPECT_EQ(listed(here + "/previews", {{"filter", "deployment=\"" + web + '"'}}), "p");
  EXPECT_EQ(listed(here + "/previews", {{"filter", "NOT deployment=\"" + web + '"'}}), "");
  EXPECT_EQ(listed(here + "/operations", {{"filter", "done=false"}}), "");
  EXPECT_EQ(listed(a_preview + "/resourceChanges", {{"filter", "intent=CREATE"}}), "b");
  EXPECT_EQ(listed(a_preview + "/resourceChanges", {{"orderBy", "name desc"}}), "b a");
  EXPECT_EQ(api->get(here + "/deployments/none/revisions").status, 404);
  EXPECT_EQ(api->get(here + "/previews/none/resourceChanges").status, 404);
}

TEST_P(Rest, FiltersAndOrdersSeeOnlyWhatTheReaderSees) {
  api->deploy();
  api->create("a");
  const std::string viewer = api->server.make_token("viewer");
  const std::string all = here + "/deployments";
  const std::string input = "terraformBlueprint.inputValues.password.inputValue";
  EXPECT_EQ(listed(all, {{"filter", input + "=input-secret-w*"}}), "web");
  EXPECT_EQ(listed(all, {{"filter", input + "=input-secret-w*"}}, viewer), "");
  EXPECT_EQ(listed(all, {{"orderBy", input}}), "a web");
  EXPECT_EQ(listed(all, {{"orderBy", input}}, viewer), "web a");
  EXPECT_EQ(listed(all, {{"filter", "environment.KEY=env*"}}), "");
  const net::Fields output{{"filter", "applyResults.outputs.key.value>o"}};
  EXPECT_EQ(listed(web + "/revisions", output), "r-0");
  EXPECT_EQ(listed(web + "/revisions", output, viewer), "");
  EXPECT_REFUSED(api->get("tokens?filter=secretHash>a"), 400, "no field");
  EXPECT_REFUSED(api->get(all + "?orderBy=lock.lockId"), 400, "no field");
}

TEST_P(Rest, ReplacesAStateByLockImportAndUnlock) {
  api->deploy();
  const std::string next = R"({"lineage": "a", "serial": 2})";
  EXPECT_REFUSED(api->get(web + ":exportLock"), 400, "not locked");
  const std::string held = lock();
  EXPECT_EQ(api->get(web).text("lockState"), "LOCKED");
  EXPECT_EQ(api->call("POST", web + ":lock").status, 409);
  EXPECT_EQ(api->call("POST", web + ":importState", R"({"lockId": 1})").status, 409);
  EXPECT_REFUSED(api->call("POST", web + ":exportState", R"({"draft": true})"), 404, "no draft");

  const std::string uri = api->call("POST", web + ":importState", held).text("signedUri");
  EXPECT_REFUSED(api->call("PUT", uri, "{", ""), 400, "not a state");
  EXPECT_REFUSED(api->get(uri, ""), 403, "another purpose");
  EXPECT_EQ(api->call("PUT", uri, next, "").status, 200);
  EXPECT_EQ(exported(web), some_state);
  EXPECT_EQ(exported(web, R"({"draft": true})"), next);
  EXPECT_REFUSED(api->call("POST", web + ":unlock", "{}"), 400, "lockId");
  api->call("POST", web + ":unlock", held);
  EXPECT_EQ(exported(web), next);
  EXPECT_EQ(exported(first_revision), some_state);
  EXPECT_EQ(api->call("PUT", uri, some_state, "").status, 400);  // Its lock is gone.

  EXPECT_EQ(api->call("POST", web + ":deleteState", lock()).status, 200);
  EXPECT_EQ(api->call("POST", web + ":exportState").status, 404);
}

TEST_P(Rest, SpeaksTheHttpBackendsProtocol) {
  const std::string state = web + "/state";
  EXPECT_REFUSED(api->get(state), 400, "There is no");  // Not 404, which would mean "empty".
  api->create("web");
  const Lease running = api->claim();
  EXPECT_EQ(api->get(state).status, 204);
  EXPECT_EQ(api->call("LOCK", state, R"({"ID": "a"})").text("Who"), "revision r-0");
  EXPECT_EQ(api->call("POST", state, some_state).status, 409);
  api->finish(running);

  for (int i = 0; i < 2; ++i)
    EXPECT_EQ(api->call("LOCK", state, R"({"ID":"a","Who":"me"})").status, 200);
  const ApiReply taken = api->call("LOCK", state, R"({"ID": "b"})");
  EXPECT_EQ(taken.status, 423);
  EXPECT_EQ(taken.text("ID") + taken.text("Who"), "ame");
  EXPECT_EQ(api->call("UNLOCK", state, R"({"ID": "b"})").status, 409);
  EXPECT_EQ(api->call("POST", state + "?ID=b", some_state).status, 409);
  EXPECT_REFUSED(api->call("POST", state + "?ID=a", some_state, {}, {{"Content-MD5", "AA=="}}), 400,
                 "MD5");
  const std::string other = R"({"lineage": "unit"})";
  EXPECT_EQ(api->call("POST", state + "?unit=x/y&ID=a", other).status, 200);
  for (int i = 0; i < 2; ++i) EXPECT_EQ(api->call("UNLOCK", state, R"({"ID": "a"})").status, 200);

  const net::Fields password{
      {"Authorization", net::basic_authorization("x", api->server.admin_token())}};
  EXPECT_EQ(api->call("GET", state + "?unit=x/y", {}, "", password).body, other);
  EXPECT_EQ(api->get(state).body, some_state);
  EXPECT_EQ(api->call("DELETE", state).status, 200);
  EXPECT_EQ(api->get(state).status, 204);
}

TEST_P(Rest, FollowsALog) {
  api->create("web");
  const Lease lease = api->claim();
  const std::string logs = first_revision + "/logs?waitSeconds=30&offset=";
  EXPECT_EQ(api->get(first_revision + "/logs").body, R"({"text":"","nextOffset":0,"done":false})"
                                                     "\n");
  ApiReply first;
  {
    const Thread waiting([&] { first = api->server.get(logs + "0"); });
    api->store.write(
        [&](Transaction& tx) { append_to_stream(tx, lease.run, log_stream, "é\n\xC3"); });
  }
  EXPECT_EQ(first.text("text"), "é\n");
  EXPECT_FALSE(first.at("done").is_true());
  api->store.write([&](Transaction& tx) { append_to_stream(tx, lease.run, log_stream, "\xA9"); });
  api->finish(lease);
  const ApiReply rest = api->get(logs + first.text("nextOffset"));
  EXPECT_EQ(rest.text("text"), "éDone.\n");
  EXPECT_TRUE(rest.at("done").is_true());
}

TEST_P(Rest, ExportsAppliesAndDeletesAPreview) {
  api->deploy();
  preview();
  const ApiReply links = api->call("POST", a_preview + ":export");
  EXPECT_EQ(api->get(links.text("result.binarySignedUri"), "").body, "LOAMPLAN plan-secret");
  EXPECT_EQ(api->get(links.text("result.jsonSignedUri"), "").text("x"), "plan-secret");
  EXPECT_REFUSED(api->call("POST", a_preview + ":export", R"({"unit": "a"})"), 404, "unit");
  EXPECT_EQ(api->get(a_preview + "/plan?format=markdown").body, "# view");
  EXPECT_TRUE(api->get(a_preview + "/plan")
                  .header("Content-Security-Policy")
                  .ends_with("frame-ancestors 'self'; sandbox allow-scripts"));
  const auto trail = api->audit_trail();
  EXPECT_EQ(trail.count("admin previews.export p"), 2);
  EXPECT_EQ(trail.count("admin plans.view p"), 2);

  const std::string revision = api->call("POST", a_preview + ":apply").text("metadata.run");
  const Lease lease = api->claim();
  api->store.write([&](Transaction& tx) {
    put_blob(tx, {revision, Blob::plan}, "LOAMPLAN");
    put_blob(tx, {revision, Blob::difference}, "+ test_file.b");
    await_approval(tx, lease, require<Revision>(tx, revision));
  });
  EXPECT_EQ(api->get(revision + "/difference").text("text"), "+ test_file.b");
  EXPECT_FALSE(api->call("POST", revision + ":approve", R"({"planDigest": "old"})").ok());
  const std::string waiting = R"({"planDigest": ")" + api->get(revision).text("planDigest") + "\"}";
  EXPECT_TRUE(api->call("POST", revision + ":approve", waiting).ok());
  api->finish(api->claim());
  EXPECT_EQ(api->get(revision).text("approvedBy"), "tokens/admin");
  api->call("DELETE", a_preview);
  EXPECT_EQ(api->get(links.text("result.jsonSignedUri"), "").status, 404);
}

TEST_P(Rest, EveryReadAnswersAViewerWithoutASecret) {
  api->deploy();
  preview();
  const std::string viewer = api->server.make_token("viewer");
  const std::string operation = api->get(here + "/operations").text("operations.0.name");
  const net::Fields values{{"{project}", "default"},
                           {"{location}", "local"},
                           {"{deployment}", "web"},
                           {"{revision}", "r-0"},
                           {"{preview}", "p"},
                           {"{resource}", "a"},
                           {"{change}", "a"},
                           {"{drift}", "a"},
                           {"{operation}", id_of(operation)},
                           {"{version}", std::string(compatible_version)},
                           {"{asset}", "base.css"}};
  int reads = 0;
  for (const Route& route : routes()) {
    if (route.method != "GET" || route.role != Role::viewer) continue;
    std::string path = route.path;
    for (const auto& [variable, value] : values) path = replace_all(path, variable, value);
    const ApiReply reply = api->get(path, viewer);
    EXPECT_EQ(reply.status, 200) << path << reply.body;
    EXPECT_EQ(reply.body.find("-secret"), std::string::npos) << path << reply.body;
    ++reads;
  }
  EXPECT_GT(reads, 25);
  EXPECT_EQ(api->get(first_revision).text("applyResults.outputs.key.value"), "output-secret");
  EXPECT_EQ(api->get(web).text("environment.KEY"), "(hidden)");
  EXPECT_EQ(api->server.output().find("-secret"), std::string::npos);
}

TEST(BadRequests, AreRefusedByName) {
  ServedApi api;
  const std::string all = here + "/deployments";
  const std::vector<std::tuple<std::string, std::string, std::string, int, std::string>> cases{
      {"POST", all, "{}", 400, "deploymentId"},
      {"POST", all + "?deploymentId=A_b", "{}", 400, "A_b"},
      {"POST", all + "?deploymentId=a", "{", 400, "JSON"},
      {"POST", all + "?deploymentId=a", std::string(100'000, '['), 400, "JSON"},
      {"POST", all + "?deploymentId=a", R"({"lables": {}})", 400, "lables"},
      {"POST", all + "?deploymentId=a",
       R"({"terraformBlueprint": {"gitSource": {"repo": "/etc"}}})", 403, "-allow-repository"},
      {"POST", all + "?deploymentId=a", std::string(usual_body_limit + 1, ' '), 413, "1048576"},
      {"POST", web + ":unlock", R"({"lock": "1"})", 400, "no field"},
      {"POST", web + ":exportState", R"({"draft": "yes"})", 400, "true or false"},
      {"POST", web + ":exportState", R"({"unit": "\u0000"})", 400, "null character"},
      {"POST", web + ":lock", "[]", 400, "object"},
      {"GET", all + "?pagesize=1", "", 400, "pageSize"},
      {"GET", all + "?pageSize=1&page_size=2", "", 400, "twice"},
      {"GET", web + "/state?unit=%FF", "", 400, "UTF-8"},
      {"GET", all + "/a%2Fb", "", 404, "no such route"},
      {"GET", all + "/%00", "", 404, "no such route"},
      {"GET", "/assets/none.js", "", 404, "no such file"},
      {"PUT", web, "{}", 405, "GET, PATCH, DELETE"},
      {"GET", web + ":getIamPolicy", "", 501, "getIamPolicy"},
      {"POST", web + ":setIamPolicy", "{}", 501, "setIamPolicy"},
      {"POST", web + ":testIamPermissions", "{}", 501, "testIamPermissions"},
      {"POST", here + "/deploymentGroups/a:provision", "{}", 501, "deploymentGroups"},
      {"GET", here + "/warmPools", "", 501, "warmPools"},
      {"GET", here + "/autoMigrationConfig", "", 501, "autoMigrationConfig"},
      {"GET", here + "/terraformVersions/1.5.7", "", 404, std::string(compatible_version)},
  };
  for (const auto& [method, target, body, status, part] : cases) {
    SCOPED_TRACE(target);
    EXPECT_REFUSED(api.call(method, target, body), status, part);
  }
  EXPECT_EQ(api.get(all + "?alt=json&prettyPrint=false").status, 200);
}

}  // namespace
}  // namespace loam::server::api

#include <gtest/gtest.h>

#include <chrono>
#include <set>
#include <string>
#include <vector>

#include "base/strings.h"
#include "server/api/access/rates.h"
#include "server/api/route.h"
#include "server/model/codec.h"
#include "server/store/tables.h"
#include "server_api/api_fixture.h"

namespace loam::server::api {
namespace {

using test::ApiReply;

std::string some_path_of(const Route& route) {
  std::string path = route.path;
  for (std::size_t open = 0; (open = path.find('{')) != std::string::npos;) {
    path.replace(open, path.find('}') - open + 1, "a");
  }
  return path;
}

net::Fields signed_in(ServedApi& api, const std::string& token) {
  const ApiReply reply = api.server.call("POST", "/session", "token=" + token, "");
  EXPECT_EQ(reply.status, 303);
  const std::string cookie = reply.header("Set-Cookie");
  EXPECT_TRUE(cookie.ends_with("; HttpOnly; SameSite=Strict")) << cookie;
  return {{"Cookie", "other=1; " + std::string(split(cookie, ';')[0])}};
}

TEST(Access, EveryRouteButHealthRefusesNoTokenAndTooLowARole) {
  ServedApi api;
  std::vector<std::string> tokens;
  for (const std::string_view role : shape_of<Role>().choices) {
    tokens.push_back(api.server.make_token(role));
  }
  for (const Route& route : routes()) {
    SCOPED_TRACE(route.id);
    const auto status_with = [&](const std::string& token) {
      return api.server.call(std::string(route.method), some_path_of(route), {}, token).status;
    };
    if (route.proof == Proof::signature) {
      EXPECT_GE(status_with(""), 401);
      EXPECT_GE(status_with(tokens.back()), 401);
      continue;
    }
    EXPECT_EQ(status_with(""), route.path == "/healthz" ? 200 : 401);
    for (std::size_t role = 0; role < tokens.size() && route.proof == Proof::token; ++role) {
      const int status = status_with(tokens[role]);
      EXPECT_EQ(status == 403, static_cast<Role>(role) < route.role) << role << ": " << status;
      EXPECT_TRUE(status != 401 && status < 500) << role << ": " << status;
    }
  }
  EXPECT_EQ(api.get("/no/such/route", "").status, 401);
}

TEST(Access, OnlyReadingAndSigningInAreForViewers) {
  for (const Route& route : routes()) {
    if (route.role == Role::viewer && route.path != "/session") {
      EXPECT_EQ(route.method, "GET") << route.id;
    }
  }
}

TEST(Access, TokensAreStoredHashedAndEndWithAllThatTheyGave) {
  ServedApi api;
  api.deploy();
  const std::string token =
      api.call("POST", "tokens?tokenId=ci", R"({"role": "applier"})").text("secret");
  EXPECT_EQ(api.get("caller", token).body, R"({"name":"tokens/ci","role":"applier"})"
                                           "\n");
  EXPECT_EQ(api.call("POST", "tokens?tokenId=ci", "{}").status, 409);
  const net::Fields session = signed_in(api, token);
  const std::string link = api.call("POST", web + ":exportState", {}, token).text("signedUri");
  EXPECT_EQ(api.get(link, "").body, some_state);
  EXPECT_EQ(api.get("caller", std::string(split(link, '=')[1])).status, 401);

  const Token stored =
      api.store.read([](Transaction& tx) { return require<Token>(tx, "tokens/ci"); });
  const std::string kept = to_json(stored, Form::stored) + api.get("tokens").body +
                           api.get("auditEntries").body + api.server.output();
  for (const std::string& secret : {token, link, session[0].second}) {
    EXPECT_EQ(kept.find(secret.substr(secret.size() - 32)), std::string::npos);
  }
  EXPECT_EQ(api.get("tokens").body.find(stored.secret_hash), std::string::npos);

  api.call("DELETE", "tokens/ci");
  api.call("POST", "tokens?tokenId=ci", R"({"role": "admin"})");
  EXPECT_EQ(api.get("caller", token).status, 401);
  EXPECT_EQ(api.call("GET", "caller", {}, "", session).status, 401);
  EXPECT_EQ(api.get(link, "").status, 401);
}

TEST(Access, TokensExpire) {
  ServedApi api;
  EXPECT_REFUSED(api.call("POST", "tokens", R"({"expireTime": "2001-01-01T00:00:00Z"})"), 400,
                 "past");
  const ApiReply made = api.call("POST", "tokens", R"({"expireTime": "2201-01-01T00:00:00Z"})");
  const net::Fields session = signed_in(api, made.text("secret"));
  api.store.write([&](Transaction& tx) {
    auto token = require<Token>(tx, made.text("name"));
    token.expire_time = tx.now();
    put(tx, token);
  });
  EXPECT_REFUSED(api.get("caller", made.text("secret")), 401, "expired");
  EXPECT_EQ(api.call("GET", "caller", {}, "", session).status, 401);
}

TEST(Access, ASessionChangesNothingForAnotherSite) {
  ServedApi api;
  const ApiReply page = api.get("/", "");
  EXPECT_NE(page.body.find("/session"), std::string::npos);
  EXPECT_EQ(page.header("X-Content-Type-Options"), "nosniff");
  EXPECT_EQ(page.header("Cache-Control"), "no-store");
  EXPECT_EQ(api.server.call("POST", "/session", "token=wrong", "").status, 401);
  EXPECT_EQ(api.server
                .call("POST", "/session", "token=" + api.server.admin_token(), "",
                      {{"Sec-Fetch-Site", "cross-site"}})
                .status,
            403);

  net::Fields session = signed_in(api, api.server.admin_token());
  EXPECT_EQ(api.call("GET", "/", {}, "", session).status, 200);
  EXPECT_REFUSED(api.call("POST", "tokens", "{}", "", session), 403, "X-Loam-Web");
  session.emplace_back("X-Loam-Web", "1");
  EXPECT_EQ(api.call("POST", "tokens", "{}", "", session).status, 200);
  EXPECT_EQ(api.call("DELETE", "/session", {}, "", session).status, 200);
  EXPECT_EQ(api.call("GET", "/", {}, "", session).status, 401);
}

TEST(Access, TheAuditTrailHasChangesReadsAndRefusals) {
  ServedApi api;
  api.deploy();
  const std::string viewer = api.call("POST", "tokens?tokenId=v", "{}").text("secret");
  api.get(web + "/state");
  api.get(web + "/state", viewer);
  api.get(web, "loam_admin_guess");
  api.get("/", "");
  EXPECT_EQ(api.audit_trail(),
            (std::multiset<std::string>{"server tokens.create admin",
                                        "admin deployments.create web", "admin revisions.apply r-0",
                                        "admin tokens.create v", "admin states.read web",
                                        "v requests.refuse web", "anonymous requests.refuse web"}));
}

TEST(Access, WrongTokensAreLimitedWithoutShuttingOutWorkingOnes) {
  ServedApi api;
  const std::string unused = api.server.make_token("viewer");
  test::wait_until("failures to be limited", [&] {
    return api.server.call("POST", "/session", "token=a", "").status == 429;
  });
  EXPECT_EQ(api.get("caller").status, 200);
  EXPECT_EQ(api.get("/healthz", "").status, 200);
  test::wait_until("the limit to pass", [&] { return api.get("caller", unused).status == 200; });
}

TEST(Access, EachTokenHasARate) {
  ServedApi api({}, {"-rate-limit=1"});
  const std::string busy = api.server.make_token("viewer");
  ApiReply reply;
  test::wait_until("the limit", [&] { return (reply = api.get("caller", busy)).status == 429; });
  EXPECT_EQ(reply.header("Retry-After"), "1");
  EXPECT_EQ(api.get("caller").status, 200);
}

TEST(RateLimits, RefillUpToTheBurst) {
  RateLimit limit(2, 3);
  const auto taken_at = [&](const std::string& key, int milliseconds) {
    const auto now = RateLimit::Clock::time_point(std::chrono::milliseconds(milliseconds));
    int count = 0;
    while (limit.take(key, now)) ++count;
    EXPECT_TRUE(limit.is_spent(key, now));
    return count;
  };
  EXPECT_EQ(taken_at("a", 0), 3);
  EXPECT_EQ(taken_at("a", 400), 0);
  for (int i = 0; i < 3000; ++i) EXPECT_EQ(taken_at(std::to_string(i), 400), 3);
  EXPECT_EQ(taken_at("a", 1000), 2);
  EXPECT_EQ(taken_at("a", 60'000), 3);
}

}  // namespace
}  // namespace loam::server::api

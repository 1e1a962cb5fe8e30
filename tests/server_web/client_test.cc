#include "server/client/client.h"

#include <gtest/gtest.h>

#include <string>
#include <utility>
#include <vector>

#include "http_server/http_server.h"
#include "server/client/follow.h"
#include "server/model/refusal.h"

namespace loam::server::client {
namespace {

using test::HttpReply;
using test::HttpRequest;
using test::HttpServer;

Client client_of(const HttpServer& server, net::Tls tls = {}) {
  return {*net::Url::parse(server.url()),
          "hush",
          {.tls = std::move(tls), .retries = {.first_wait = std::chrono::milliseconds(1)}}};
}

/// Gives these replies in turn.
HttpServer::Handler replying(std::vector<HttpReply> replies) {
  return [replies = std::move(replies), next = std::size_t{0}](const HttpRequest&) mutable {
    return next < replies.size() ? replies[next++] : HttpReply{.status = 418};
  };
}

template <typename Action>
std::string refusal_of(const Action& action) {
  try {
    static_cast<void>(action());
  } catch (const Refusal& refusal) {
    return refusal.what();
  }
  return "not refused";
}

constexpr const char* not_found = R"({"error":{"code":404,"message":"There is no such thing."}})";

TEST(ServerClient, RepeatsARequestWithTheSameId) {
  const HttpServer server(
      replying({{.status = 503}, {.body = "{}{}", .cut = true}, {.body = "{}"}, {.body = "{}"}}));
  const Client client = client_of(server);
  static_cast<void>(client.start("DELETE", "things/a"));
  static_cast<void>(client.start("DELETE", "things/a"));
  const auto requests = server.requests();
  ASSERT_EQ(requests.size(), 4U);
  EXPECT_EQ(requests[0].header("Authorization"), "Bearer hush");
  EXPECT_EQ(requests[0].parameter("requestId").size(), 36U);
  EXPECT_EQ(requests[2].parameter("requestId"), requests[0].parameter("requestId"));
  EXPECT_NE(requests[3].parameter("requestId"), requests[0].parameter("requestId"));
}

TEST(ServerClient, ReadsPagesUpToTheLimit) {
  const HttpServer server([](const HttpRequest& request) {
    const std::string token = request.parameter("pageToken");
    if (token == "c") return HttpReply{.body = R"({"things":[3,4]})"};
    return HttpReply{.body = token.empty() ? R"({"things":[1,2],"nextPageToken":"b"})"
                                           : R"({"nextPageToken":"c"})"};
  });
  const auto listed = [&](std::size_t limit) {
    const JsonDocument items = client_of(server).list("things", "things", {"a=b", "", 2, limit});
    return JsonWriter().copy(items.root()).take();
  };
  EXPECT_EQ(listed(2), "[1,2]");
  EXPECT_EQ(server.requests().size(), 1U);
  EXPECT_EQ(listed(3), "[1,2,3]");
  EXPECT_EQ(listed(0), "[1,2,3,4]");
  EXPECT_EQ(server.requests().back().query, "filter=a%3Db&pageSize=2&pageToken=c");
}

TEST(ServerClient, GivesTheTokenToNobodyElse) {
  const HttpServer other(replying({{.body = "state"}}));
  const HttpServer server(replying({{.status = 307, .headers = {{"Location", other.url("/x")}}}}));
  const Client client = client_of(server);
  EXPECT_NE(refusal_of([&] { return client.get("things"); }).find("307"), std::string::npos);
  EXPECT_TRUE(other.requests().empty());
  EXPECT_EQ(client.read_link(other.url("/link")), "state");
  EXPECT_EQ(other.requests().at(0).header("Authorization"), "");
}

TEST(ServerClient, KnowsWhichAddressesKeepSecrets) {
  for (const auto& [url, safe] : {std::pair("https://loam.invalid", true),
                                  {"http://127.0.0.1:8420", true},
                                  {"http://[::1]:8420", true},
                                  {"http://localhost", true},
                                  {"http://localhost.invalid", false},
                                  {"http://127.0.0.1.invalid", false},
                                  {"ftp://localhost", false}}) {
    EXPECT_EQ(keeps_secrets(*net::Url::parse(url)), safe) << url;
  }
}

TEST(ServerClient, TellsAMissingRecordFromAnotherKindOfServer) {
  const HttpServer server(replying({{404, not_found}, {404, "<html>"}, {200, "<html>"}}));
  const Client client = client_of(server);
  EXPECT_TRUE(client.find("things/a").root().is_null());
  for (int i = 0; i < 2; ++i) {
    EXPECT_TRUE(refusal_of([&] { return client.find("things/a"); }).ends_with("Loam server does."));
  }
}

TEST(ServerClient, TrustsOnlyTheGivenAuthority) {
  const HttpServer server(replying({{.body = "true"}}), HttpServer::Scheme::https);
  EXPECT_THROW(static_cast<void>(client_of(server).get("caller")), net::HttpError);
  EXPECT_TRUE(
      client_of(server, {.authorities = HttpServer::certificate()}).get("caller").root().is_true());
}

struct Followed {
  std::string log;
  std::string notices;
  std::string step;
};

Followed follow_on(const HttpServer& server) {
  const Client client = client_of(server);
  const Cancellation never;
  Followed seen;
  Follower follower(client, never,
                    {[&](std::string_view text) { seen.log += text; },
                     [&](std::string_view line) { seen.notices += line; }});
  const auto started = JsonDocument::parse(R"({"name":"op","metadata":{"run":"r"}})");
  seen.step = follower.follow(*started).root()["metadata"]["step"].text();
  return seen;
}

TEST(ServerFollower, GoesOnAfterAnOutageAndDisarmsTheLog) {
  const HttpReply away{.status = 503};
  const HttpServer server(replying({{.body = R"({"text":"a\u001b[2J\n","nextOffset":6})"},
                                    away,
                                    away,
                                    away,
                                    away,
                                    {.body = R"({"text":"b\n","nextOffset":8,"done":true})"},
                                    {.body = R"({"metadata":{"step":"WAITING_FOR_APPROVAL"}})"}}));
  const Followed seen = follow_on(server);
  EXPECT_EQ(seen.log, "a␛[2J\nb\n");
  EXPECT_TRUE(seen.notices.starts_with("The server does not answer."));
  EXPECT_EQ(seen.step, "WAITING_FOR_APPROVAL");
  EXPECT_EQ(server.requests().at(5).parameter("offset"), "6");
}

TEST(ServerFollower, OutlivesTheRunOfADeletion) {
  const HttpServer server(replying({{.body = R"({"text":"","nextOffset":0})"},
                                    {404, not_found},
                                    {.body = R"({"done":true,"metadata":{"step":"SUCCEEDED"}})"}}));
  const Followed seen = follow_on(server);
  EXPECT_TRUE(seen.notices.starts_with("Queued"));
  EXPECT_EQ(seen.step, "SUCCEEDED");
}

}  // namespace
}  // namespace loam::server::client

#include "net/http.h"

#include <gtest/gtest.h>

#include "http_server/http_server.h"
#include "net/resend.h"
#include "support/support.h"

namespace loam::net {
namespace {

using test::HttpReply;
using test::HttpRequest;
using test::HttpServer;

HttpOptions impatient() { return {.retries = {.first_wait = std::chrono::milliseconds(1)}}; }

/// Gives each reply in turn, and then the last for ever.
HttpServer::Handler replies(std::vector<HttpReply> list) {
  return [list = std::move(list), next = std::size_t{0}](const HttpRequest&) mutable {
    return list[std::min(next++, list.size() - 1)];
  };
}

std::optional<HttpError::Kind> failure_of(const HttpOptions& options, const Request& request) {
  try {
    (void)HttpClient(options).send(request);
  } catch (const HttpError& error) {
    EXPECT_EQ(std::string(error.what()).find("secret"), std::string::npos) << error.what();
    return error.kind();
  }
  return std::nullopt;
}

TEST(Http, SendsAnyMethodWithItsHeadersAndBody) {
  const HttpServer server(replies({{201, "made", {{"X-Reply", "yes"}}}}));
  const Response response = HttpClient({}).send({.method = "LOCK",
                                                 .url = server.url("/a/../b?x=1"),
                                                 .headers = {{"X-Ask", "please"}},
                                                 .body = std::string("a\0b", 3)});
  EXPECT_EQ(response.status, 201);
  EXPECT_EQ(response.body, "made");
  EXPECT_EQ(response.header("x-reply"), "yes");
  const HttpRequest seen = server.requests().at(0);
  EXPECT_EQ(seen.method + " " + seen.path + " " + seen.query, "LOCK /a/../b x=1");
  EXPECT_EQ(seen.header("X-Ask"), "please");
  EXPECT_EQ(seen.header("Content-Type"), "");
  EXPECT_EQ(seen.body, std::string("a\0b", 3));
}

TEST(Http, RetriesWithFreshCredentialsUntilAWholeReplyComes) {
  const HttpServer server(replies({{503}, {429}, {.body = "half", .cut = true}, {200, "whole"}}));
  int issued = 0;
  const Response response =
      HttpClient(impatient()).send({.url = server.url(), .authorize = [&](const Request&) {
                                      return Fields{{"Token", std::to_string(++issued)}};
                                    }});
  EXPECT_EQ(response.body, "whole");
  EXPECT_EQ(response.attempts, 4);
  EXPECT_EQ(server.requests().back().header("Token"), "4");
}

TEST(Http, BoundsItsRetries) {
  const auto attempts_after = [](const HttpReply& reply) {
    const HttpServer server(replies({reply}));
    return HttpClient(impatient()).send({.url = server.url()}).attempts;
  };
  EXPECT_EQ(attempts_after({500}), 4);
  EXPECT_EQ(attempts_after({404}), 1);
  EXPECT_EQ(attempts_after({429, "", {{"Retry-After", "3600"}}}), 1);
  EXPECT_EQ(attempts_after({503, "", {{"Retry-After", "Fri, 01 Jan 2100 00:00:00 GMT"}}}), 1);
  EXPECT_EQ(attempts_after({503, "", {{"Retry-After", "Sat, 01 Jan 2000 00:00:00 GMT"}}}), 4);
}

TEST(Http, KeepsCredentialsToTheirOriginAcrossRedirects) {
  const HttpServer other(replies({{200, "there"}}));
  const HttpServer home(replies({{302, "", {{"Location", "next"}}},  //
                                 {307, "", {{"Location", other.url("/end")}}}}));
  const Response response = HttpClient({}).send(
      {.url = home.url("/a/start"),
       .headers = {{"X-Key", "secret"}, {"Accept", "text/plain"}},
       .authorize = [](const Request&) { return Fields{{"Authorization", "secret"}}; }});
  EXPECT_EQ(response.url, other.url("/end"));
  EXPECT_EQ(home.requests().at(1).path, "/a/next");
  EXPECT_EQ(home.requests().at(1).header("Authorization"), "secret");
  const HttpRequest seen = other.requests().at(0);
  EXPECT_EQ(seen.header("Authorization") + seen.header("X-Key"), "");
  EXPECT_EQ(seen.header("Accept"), "text/plain");
}

TEST(Http, NeverTurnsAWriteIntoARead) {
  const HttpServer server(replies({{302, "", {{"Location", "/login"}}}, {200}}));
  EXPECT_EQ(HttpClient({}).send({.method = "POST", .url = server.url(), .body = "x"}).status, 302);
}

TEST(Http, TrustsOnlyWhatItIsGiven) {
  const HttpServer server(replies({{200}}), HttpServer::Scheme::https);
  const Request request{.url = server.url("/?token=secret")};
  const test::TemporaryDirectory folder;
  folder.write("ca.pem", HttpServer::certificate());
  HttpOptions options = impatient();
  EXPECT_EQ(failure_of(options, request), HttpError::Kind::untrusted);
  options.environment.variables["SSL_CERT_FILE"] = folder.path("ca.pem");
  EXPECT_EQ(failure_of(options, request), std::nullopt);
  options = {.tls = {.authorities = HttpServer::certificate(), .server_name = "localhost"}};
  EXPECT_EQ(failure_of(options, request), std::nullopt);
  options.tls.server_name = "other.test";
  EXPECT_EQ(failure_of(options, request), HttpError::Kind::untrusted);
  options.tls.skip_verification = true;
  EXPECT_EQ(failure_of(options, request), std::nullopt);
}

TEST(Http, RefusesWhatIsUnsafeOrEndless) {
  using enum HttpError::Kind;
  const HttpServer loop(replies({{301, "", {{"Location", "/"}}}}));
  const HttpServer large(replies({{200, std::string(100, 'x')}}));
  const HttpServer downgrade(replies({{302, "", {{"Location", large.url()}}}}),
                             HttpServer::Scheme::https);
  HttpOptions options = impatient();
  options.tls.authorities = HttpServer::certificate();
  EXPECT_EQ(failure_of(options, {.url = loop.url()}), invalid);
  EXPECT_EQ(failure_of(options, {.url = downgrade.url()}), invalid);
  EXPECT_EQ(failure_of(options, {.url = "ftp://u:secret@localhost/"}), invalid);
  EXPECT_EQ(failure_of(options, {.url = large.url(), .headers = {{"A", "secret\nB: c"}}}), invalid);
  EXPECT_EQ(failure_of(options, {.url = large.url(), .size_limit = 99}), too_large);
  const std::string closed = HttpServer(replies({{200}})).url();
  EXPECT_EQ(failure_of(options, {.url = closed}), unreachable);
  Cancellation cancellation;
  cancellation.request();
  options.cancellation = &cancellation;
  EXPECT_EQ(failure_of(options, {.url = large.url()}), cancelled);
}

TEST(Http, GoesThroughTheEnvironmentsProxy) {
  const HttpServer proxy(replies({{200, "proxied"}}));
  const HttpClient client({.environment = {{{"http_proxy", proxy.url()}}}});
  EXPECT_EQ(client.send({.url = "http://service.test/x"}).body, "proxied");
  EXPECT_EQ(proxy.requests().at(0).path, "http://service.test/x");
}

TEST(Http, AReplyThatEndsWithinItsHeadersIsNoReply) {
  const HttpServer server(replies({{.cut = true}, {.status = 404, .cut = true}, {200, "whole"}}));
  EXPECT_EQ(HttpClient(impatient()).send({.url = server.url()}).body, "whole");
}

TEST(Http, AProxyThatRefusesMakesTheHostUnreachable) {
  const HttpServer proxy(replies({{403, "not allowed"}}));
  HttpOptions options = impatient();
  options.environment.variables["HTTPS_PROXY"] = proxy.url();
  EXPECT_EQ(failure_of(options, {.url = "https://service.test/"}), HttpError::Kind::unreachable);
}

TEST(Http, AMistypedProxyIsRefusedWithoutItsPassword) {
  for (const char* proxy : {"http://u:secret@127.0.0.1:1x", "ftp://u:secret@127.0.0.1:1"}) {
    EXPECT_EQ(failure_of({.proxy = proxy}, {.url = "https://service.test/"}),
              HttpError::Kind::invalid);
  }
}

TEST(Http, TrustsAProxyByTheEnvironmentsAuthorities) {
  const HttpServer proxy(replies({{200, "proxied"}}), HttpServer::Scheme::https);
  const test::TemporaryDirectory folder;
  folder.write("ca.pem", HttpServer::certificate());
  HttpOptions options = impatient();
  options.environment.variables["HTTP_PROXY"] = proxy.url();
  const Request request{.url = "http://service.test/"};
  EXPECT_EQ(failure_of(options, request), HttpError::Kind::untrusted);
  options.environment.variables["SSL_CERT_FILE"] = folder.path("ca.pem");
  EXPECT_EQ(HttpClient(options).send(request).body, "proxied");
}

TEST(Http, DownloadsWholeOrNotAtAll) {
  const HttpServer server(replies({{200, "package"}, {404, "no"}, {.body = "cut", .cut = true}}));
  const test::TemporaryDirectory folder;
  const HttpClient client(impatient());
  std::uint64_t received = 0;
  const auto download = [&] {
    return client.download({.url = server.url()}, folder.path("file"),
                           [&](std::uint64_t count, std::uint64_t) { received = count; });
  };
  EXPECT_EQ(download().body, "");
  EXPECT_EQ(folder.read("file"), "package");
  EXPECT_EQ(received, 7U);
  EXPECT_EQ(download().body, "no");
  EXPECT_FALSE(folder.exists("file"));
  EXPECT_THROW(download(), HttpError);
  EXPECT_FALSE(folder.exists("file"));
}

TEST(Resend, RenewsOnceAndDoesNotCountTheRefusalAsAnAttempt) {
  struct Token {
    mutable int forgotten = 0;
    void forget() const { ++forgotten; }
  };
  const Token token;
  int sent = 0;
  const auto refused = [&] {
    ++sent;
    return Response{.status = 401};
  };
  EXPECT_EQ(send_renewing(&token, refused, is_unauthorized).attempts, 1);
  EXPECT_EQ(send_renewing<Token>(nullptr, refused, is_unauthorized).status, 401);
  EXPECT_EQ(sent, 3);
  EXPECT_EQ(token.forgotten, 1);
}

}  // namespace
}  // namespace loam::net

#include "net/url.h"

#include <gtest/gtest.h>

#include "net/http.h"
#include "net/netrc.h"
#include "net/proxy.h"
#include "support/support.h"

namespace loam::net {
namespace {

std::string text_of(const std::optional<Url>& url) { return url ? url->text() : "invalid"; }

TEST(Url, IsNormalised) {
  const Fields cases = {
      {"HTTPS://Example.COM:443", "https://example.com/"},
      {"http://h:8080/a/../b?x=1#top", "http://h:8080/a/../b?x=1"},
      {"http://[::1]:81/a b", "http://[::1]:81/a%20b"},
      {"https://u:p@ss@h/", "https://u:p%40ss@h/"},
      {"https://good\\@evil/", "https://good%5C@evil/"},
      {"https://good#@evil/", "https://good/"},
      {"https://h:70000/", "invalid"},
      {"https://h:1:2/", "invalid"},
      {"https://[::1/", "invalid"},
      {"https://a b/", "invalid"},
      {"https://h/a\nb", "invalid"},
      {"https:///path", "invalid"},
      {"example.com/path", "invalid"},
  };
  for (const auto& [text, expected] : cases) EXPECT_EQ(text_of(Url::parse(text)), expected) << text;
}

TEST(Url, ResolvesReferences) {
  const Url base{.scheme = "https", .host = "h", .path = "/a/b/c", .query = "q"};
  const Fields cases = {
      {"d", "https://h/a/b/d"},        {"./d/", "https://h/a/b/d/"},
      {"..", "https://h/a/"},          {"../../../d?x", "https://h/d?x"},
      {"/d", "https://h/d"},           {"?y", "https://h/a/b/c?y"},
      {"", "https://h/a/b/c?q"},       {"//other/d", "https://other/d"},
      {"http://o/d", "http://o/d"},    {"d?u=http://o", "https://h/a/b/d?u=http://o"},
      {"git::https://o/d", "invalid"},
  };
  for (const auto& [text, expected] : cases) EXPECT_EQ(text_of(base.resolve(text)), expected);
}

TEST(Url, IsDisplayedWithoutSecrets) {
  EXPECT_EQ(displayed_url("https://user:secret@h/path?token=secret"), "https://h/path");
  EXPECT_EQ(displayed_url("https://user:secret@h h/"), "an invalid URL");
}

TEST(Url, EncodesAndDecodesQueries) {
  const Fields fields = {{"a b", "x&y=é/"}, {"empty", ""}};
  EXPECT_EQ(encode_query(fields), "a%20b=x%26y%3D%C3%A9%2F&empty=");
  EXPECT_EQ(decode_query(encode_query(fields)), fields);
  EXPECT_EQ(decode_query("a=1+2&&b"), (Fields{{"a", "1 2"}, {"b", ""}}));
  EXPECT_EQ(percent_decode("%41%4%zz%"), "A%4%zz%");
}

TEST(Proxy, FollowsTheEnvironment) {
  const Environment environment{
      {{"https_proxy", "secure"},
       {"HTTP_PROXY", "plain"},
       {"NO_PROXY", "a.test, .B.test,*.c.test,d.test:8443,10.8.0.0/13,fd00::1,"}}};
  const Fields cases = {
      {"https://x.test", "secure"},  {"http://x.test", "plain"},
      {"https://a.test", ""},        {"https://sub.a.test", ""},
      {"https://aa.test", "secure"}, {"https://b.test", "secure"},
      {"https://x.b.test", ""},      {"https://x.c.test", ""},
      {"https://d.test", "secure"},  {"https://d.test:8443", ""},
      {"https://10.15.0.1", ""},     {"https://10.16.0.1", "secure"},
      {"https://[fd00::1]", ""},     {"https://[fd00::2]", "secure"},
      {"https://localhost", ""},     {"https://127.0.0.2", ""},
  };
  for (const auto& [url, expected] : cases) {
    EXPECT_EQ(proxy_for(Url::parse(url).value_or(Url{}), environment), expected) << url;
  }
}

TEST(Netrc, GivesALoginOnlyToAHostThatItNames) {
  const test::TemporaryDirectory home;
  home.write(".netrc", "machine a.test login me password p\ndefault login any password q\n");
  const auto login = [&](const char* url) {
    return field(login_headers(Url::parse(url).value(), {{{"HOME", home.path()}}}),
                 "Authorization");
  };
  EXPECT_EQ(login("https://a.test:8443/"), basic_authorization("me", "p"));
  EXPECT_EQ(login("https://b.test/"), "");
}

}  // namespace
}  // namespace loam::net

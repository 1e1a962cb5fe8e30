#include <fmt/core.h>
#include <gtest/gtest.h>

#include <chrono>
#include <string>
#include <thread>
#include <tuple>
#include <vector>

#include "aws/fixture.h"
#include "base/hash.h"
#include "base/os/streams.h"
#include "http_server/http_server.h"
#include "net/aws/session.h"
#include "support/failure.h"
#include "support/support.h"

namespace loam::net::aws {
namespace {

using test::HttpReply;
using test::HttpRequest;

std::string signer_of(const HttpRequest& request) {
  const std::string header = request.header("Authorization");
  const std::size_t start = header.find('=') + 1;
  return header.substr(start, header.find('/') - start);
}

std::string from_now(int seconds) {
  return format_instant(present_instant() + std::chrono::seconds(seconds), "%FT%TZ");
}

/// Plays every issuer. An access key tells how it was got: `CALLER+ROLE`.
class AwsCredentials : public testing::Test {
 protected:
  AwsCredentials() {
    options.http.environment = test::aws_environment(server.url());
    options.http.retries.first_wait = std::chrono::milliseconds(1);
    options.directory = home.path();
    set("HOME", home.path());
  }

  void set(const std::string& name, const std::string& value) {
    options.http.environment.variables[name] = value;
  }
  [[nodiscard]] std::string key() const { return Session(options).credentials().access_key; }
  [[nodiscard]] std::string sent(std::string_view name) const {
    return field(decode_query(server.requests().back().body), name);
  }
  static std::string cache_file(std::string_view name) {
    return fmt::format(".aws/sso/cache/{}.json", to_hex(digest(Digest::sha1, name)));
  }

  [[nodiscard]] HttpReply issued(const std::string& key) const {
    return {.body = fmt::format(
                R"({{"AccessKeyId":"{}","SecretAccessKey":"s","Token":"t","Expiration":"{}"}})",
                key, from_now(life))};
  }

  [[nodiscard]] HttpReply sts(const HttpRequest& request) const {
    const Fields form = decode_query(request.body);
    if (field(form, "Action") == "GetCallerIdentity")
      return {.body = "<R><Account>42</Account></R>"};
    return {.body =
                fmt::format("<R><Credentials><AccessKeyId>{}{}+{}</AccessKeyId><SecretAccessKey>"
                            "s</SecretAccessKey><SessionToken>t</SessionToken><Expiration>{}"
                            "</Expiration></Credentials></R>",
                            signer_of(request), field(form, "WebIdentityToken"),
                            field(form, "RoleArn"), from_now(life))};
  }

  HttpReply answer(const HttpRequest& request) {
    if (!faults.empty()) {
      HttpReply fault = faults.back();
      faults.pop_back();
      return fault;
    }
    const std::string& path = request.path;
    if (!request.header("X-Amz-Target").empty()) return {.body = "{}"};
    if (path == "/") return sts(request);
    if (path == "/container") return issued("container-" + request.header("Authorization"));
    if (path == "/latest/api/token") return {.body = "v2"};
    if (path.ends_with("/security-credentials/")) return {.body = "web\n"};
    if (path.ends_with("/web")) return issued("ec2-" + request.header("X-aws-ec2-metadata-token"));
    if (path == "/token") return {.body = R"({"accessToken":"fresh","expiresIn":3600})"};
    return {.body = fmt::format(
                R"({{"roleCredentials":{{"accessKeyId":"{}-{}-{}","secretAccessKey":"s"}}}})",
                request.header("x-amz-sso_bearer_token"), request.parameter("account_id"),
                request.parameter("role_name"))};
  }

  int life = 3600;
  std::vector<HttpReply> faults;
  test::TemporaryDirectory home;
  test::HttpServer server{[this](const HttpRequest& request) { return answer(request); }};
  Options options;
};

TEST_F(AwsCredentials, EachSourceOutranksThoseBeforeIt) {
  EXPECT_FAILURE(key(), "no valid credential sources");
  EXPECT_TRUE(server.requests().empty());
  set("AWS_EC2_METADATA_DISABLED", "false");
  EXPECT_EQ(key(), "ec2-v2");
  set("AWS_CONTAINER_CREDENTIALS_FULL_URI", server.url("/container"));
  set("AWS_CONTAINER_AUTHORIZATION_TOKEN", "task");
  EXPECT_EQ(key(), "container-task");
  home.write("pod", "pod\n");
  set("AWS_CONTAINER_AUTHORIZATION_TOKEN_FILE", "pod");
  EXPECT_EQ(key(), "container-pod");
  home.write(".aws/config", "[default]\naws_access_key_id=config\naws_secret_access_key=s\n");
  EXPECT_EQ(key(), "config");
  home.write(".aws/credentials",
             "; note\n[default]\nAWS_ACCESS_KEY_ID = file\n[ b ]\n"
             "aws_access_key_id = named\naws_secret_access_key = s");
  EXPECT_EQ(key(), "file");
  set("AWS_PROFILE", "b");
  EXPECT_EQ(key(), "named");
  set("AWS_WEB_IDENTITY_TOKEN_FILE", "~/pod");
  set("AWS_ROLE_ARN", "ci");
  EXPECT_EQ(key(), "pod+ci");
  options.http.environment = test::with_aws_keys(options.http.environment);
  EXPECT_EQ(key(), "tester");
  options.profile = "default";
  EXPECT_EQ(key(), "file");
  options.access_key = "given";
  EXPECT_FAILURE(key(), "lacks the access key or the secret key");
  options.secret_key = "s";
  EXPECT_EQ(key(), "given");
  options.assume_role_with_web_identity = WebIdentity{.token = "jwt"};
  EXPECT_EQ(key(), "jwt+ci");
  options.assume_role = Role{.arn = "last"};
  EXPECT_EQ(key(), "jwt+ci+last");
}

TEST_F(AwsCredentials, FollowsChainsOfProfilesAndRefusesBrokenOnes) {
  options.http.environment = test::with_aws_keys(options.http.environment);
  home.write("token", "jwt");
  home.write(".aws/config", R"(
[profile self]
role_arn = S
source_profile = self
aws_access_key_id = own
aws_secret_access_key = s
[profile tool]
credential_process = echo '{"Version":1,"AccessKeyId":"tool","SecretAccessKey":"s"}'
[profile first]
role_arn = A
source_profile = tool
[profile second]
role_arn = B
source_profile = first
external_id = x&y
duration_seconds = 900
[profile env]
role_arn = E
credential_source = Environment
[profile web]
role_arn = W
web_identity_token_file = token
[profile ping]
role_arn = P
source_profile = pong
[profile pong]
role_arn = P
source_profile = ping
[profile orphan]
role_arn = O
source_profile = gone
[profile mfa]
role_arn = M
mfa_serial = 1
[profile moon]
role_arn = M
credential_source = Moon
[profile roleless]
source_profile = tool
[profile broken]
credential_process = echo locked >&2 && false
[profile leaky]
credential_process = echo hunter2
[bare]
aws_access_key_id = ignored
)");
  for (const auto& [profile, expected] :
       Fields{{"self", "own+S"}, {"env", "tester+E"}, {"web", "jwt+W"}, {"second", "tool+A+B"}}) {
    options.profile = profile;
    EXPECT_EQ(key(), expected);
  }
  EXPECT_EQ(sent("ExternalId"), "x&y");
  EXPECT_EQ(sent("DurationSeconds"), "900");
  for (const auto& [profile, problem] : Fields{{"ping", "ping -> pong -> ping"},
                                               {"orphan", "unknown source_profile"},
                                               {"mfa", "mfa_serial"},
                                               {"moon", "credential_source \"Moon\""},
                                               {"roleless", "no role_arn"},
                                               {"broken", "exit status 1: locked"},
                                               {"bare", "no profile \"bare\""}}) {
    options.profile = profile;
    EXPECT_FAILURE(key(), problem);
  }
  options.profile = "leaky";
  EXPECT_EQ(test::failure_of([&] { return key(); }),
            "the output of credential_process of profile \"leaky\" is not a JSON object");
}

TEST_F(AwsCredentials, AnInterruptOfLoamsGroupMissesTheCredentialProcess) {
  if (os::has_terminal())
    GTEST_SKIP() << "on a terminal it stays in the group, so that it can prompt";
  // Only the leader of a group can signal the group of its own id.
  home.write(".aws/config", R"([default]
credential_process = kill -0 -$$ && echo '{"Version":1,"AccessKeyId":"own","SecretAccessKey":"s"}')");
  EXPECT_EQ(key(), "own");
}

TEST_F(AwsCredentials, SendsAllOfARoleAndRepeatsAThrottledRequest) {
  options.http.environment = test::with_aws_keys(options.http.environment);
  options.sts_region = "us-east-2";
  options.assume_role = Role{.arn = "R",
                             .session_name = "me",
                             .policy = "{}",
                             .policy_arns = {"p", "q"},
                             .tags = {{"team", "a b"}},
                             .transitive_tag_keys = {"team"}};
  faults = {{400, "<Error><Code>Throttling</Code></Error>"}};
  EXPECT_EQ(key(), "tester+R");
  for (const auto& [name, value] : Fields{{"RoleSessionName", "me"},
                                          {"Policy", "{}"},
                                          {"PolicyArns.member.2.arn", "q"},
                                          {"Tags.member.1.Value", "a b"},
                                          {"TransitiveTagKeys.member.1", "team"}}) {
    EXPECT_EQ(sent(name), value);
  }
  EXPECT_NE(server.requests().back().header("Authorization").find("/us-east-2/sts/"),
            std::string::npos);
}

TEST_F(AwsCredentials, UsesAndRefreshesTheSsoCache) {
  home.write(".aws/config",
             "[profile old]\nsso_start_url=https://start\nsso_region=us-east-1\nsso_account_id=1\n"
             "sso_role_name=dev\n[profile new]\nsso_session=corp\nsso_account_id=2\n"
             "sso_role_name=ops\n[sso-session corp]\nsso_region=us-east-1\n");
  options.profile = "old";
  EXPECT_FAILURE(key(), "aws sso login --profile old");
  const auto cache = [&](std::string_view name, int seconds, std::string_view more) {
    home.write(cache_file(name), fmt::format(R"({{"accessToken":"kept","expiresAt":"{}"{}}})",
                                             from_now(seconds), more));
  };
  cache("https://start", 3600, "");
  EXPECT_EQ(key(), "kept-1-dev");
  cache("https://start", -1, "");
  EXPECT_FAILURE(key(), "has expired");

  options.profile = "new";
  cache("corp", -1, R"(,"refreshToken":"r","clientId":"c","clientSecret":"s","other":[1])");
  faults = {{400, "{}", {{"X-Amzn-ErrorType", "InvalidGrantException:http://x"}}}};
  EXPECT_FAILURE(key(), "InvalidGrantException: run `aws sso login");
  EXPECT_EQ(key(), "fresh-2-ops");
  EXPECT_NE(home.read(cache_file("corp")).find(R"("refreshToken":"r")"), std::string::npos);
  EXPECT_NE(home.read(cache_file("corp")).find(R"("other":[1])"), std::string::npos);
  const std::size_t before = server.requests().size();
  EXPECT_EQ(key(), "fresh-2-ops");
  EXPECT_EQ(server.requests().size(), before + 1);
}

TEST_F(AwsCredentials, FallsBackToImdsVersionOneOnlyIfThatIsAllowed) {
  options.skip_metadata_api_check = false;
  faults = {{403}};
  EXPECT_EQ(key(), "ec2-");
  set("AWS_EC2_METADATA_V1_DISABLED", "true");
  faults = {{403}};
  EXPECT_FAILURE(key(), "HTTP 403");
}

TEST_F(AwsCredentials, SendsNoContainerTokenInTheClearToANamedHost) {
  const std::string port = Url::parse(server.url())->port;
  set("AWS_CONTAINER_CREDENTIALS_FULL_URI", "http://127.mock.localhost:" + port + "/container");
  EXPECT_FAILURE(key(), "must use HTTPS");
  EXPECT_TRUE(server.requests().empty());
}

TEST_F(AwsCredentials, AreFetchedOnceByManyThreadsAndAgainWhenTheyExpire) {
  set("AWS_CONTAINER_CREDENTIALS_FULL_URI", server.url("/container"));
  life = -1;
  const Session session(options);
  std::ignore = session.credentials();
  life = 3600;
  std::vector<std::jthread> threads(4);
  for (auto& thread : threads) thread = std::jthread([&] { std::ignore = session.credentials(); });
  threads.clear();
  EXPECT_EQ(server.requests().size(), 2U);
}

TEST_F(AwsCredentials, AreReadAgainWhenAServiceSaysThatTheyHaveExpired) {
  home.write(".aws/credentials", "[default]\naws_access_key_id=old\naws_secret_access_key=s");
  const Session session(options);
  EXPECT_EQ(session.credentials().access_key, "old");
  home.write(".aws/credentials", "[default]\naws_access_key_id=new\naws_secret_access_key=s");
  faults = {{400, R"({"__type":"x#ExpiredTokenException"})"}};
  std::ignore = session.service(kms_service).call("Decrypt", "{}");
  EXPECT_EQ(signer_of(server.requests().back()), "new");
}

TEST_F(AwsCredentials, AreWithheldFromAnAccountThatMayNotBeUsed) {
  options.http.environment = test::with_aws_keys(options.http.environment);
  options.allowed_account_ids = {"7", "42"};
  EXPECT_EQ(key(), "tester");
  options.allowed_account_ids = {"7"};
  EXPECT_FAILURE(key(), "42 is not in allowed_account_ids");
  options.allowed_account_ids = {};
  options.forbidden_account_ids = {"42"};
  EXPECT_FAILURE(key(), "42 is in forbidden_account_ids");
}

}  // namespace
}  // namespace loam::net::aws

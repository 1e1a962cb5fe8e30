#include <gtest/gtest.h>

#include "server/model/codec.h"
#include "server/model/names.h"
#include "server/model/redaction.h"
#include "server/service/call.h"
#include "support/failure.h"

namespace loam::server {
namespace {

Deployment requested(std::string_view json) { return from_json<Deployment>(json, Form::request); }

TEST(Codec, ReadsARequestInEitherCaseAndLeavesOutWhatTheServiceSets) {
  const Deployment read = requested(R"({"state": "ACTIVE", "stateVersion": 7, "serviceAccount": "",
      "terraform_blueprint": {"gitSource": {"repo": "/r"},
                              "inputValues": {"a_b": {"inputValue": [1.50, null]}}},
      "driftCheckInterval": "60s", "labels": null})");
  EXPECT_EQ(to_json(read, Form::stored),
            R"({"terraformBlueprint":{"gitSource":{"repo":"/r"},"inputValues":{"a_b":)"
            R"({"inputValue":[1.50,null]}}},"driftCheckInterval":"60s","state":"CREATING",)"
            R"("lockState":"UNLOCKED"})");
}

TEST(Codec, NamesTheFieldThatDoesNotFit) {
  for (const auto& [json, message] : std::vector<std::pair<const char*, const char*>>{
           {"{", "The body is not valid JSON"},
           {"[]", "The body must be an object."},
           {R"({"lables": {}})", R"(Did you mean "labels"?)"},
           {R"({"labels": {"a": 1}})", R"("labels.a" must be a string.)"},
           {R"({"watchPaths": "a"})", "must be an array."},
           {R"({"ignoreWebhooks": "yes"})", "must be true or false."},
           {R"({"driftCheckInterval": "1h"})", "must be whole seconds"},
           {R"({"serviceAccount": "a@b"})", R"("serviceAccount" is not supported. Give)"},
           {R"({"terraformBlueprint": {"gcsSource": "gs://a"}})",
            R"("terraformBlueprint.gcsSource" is not supported.)"}}) {
    const std::string text = json;
    EXPECT_FAILURE(requested(text), message);
  }
  EXPECT_FAILURE(from_json<Preview>(R"({"previewMode": "X"})", Form::request), "DEFAULT, DELETE");
  EXPECT_FAILURE(from_json<Token>(R"({"expireTime": "soon"})", Form::request), "must be a time");
}

TEST(Codec, KeepsInternalFieldsAndMillisecondsInTheStoredFormOnly) {
  const Token token{.secret_hash = "h", .create_time = Time(Time::duration(86'400'070))};
  const std::string stored = to_json(token, Form::stored);
  EXPECT_EQ(stored,
            R"({"role":"viewer","secretHash":"h","createTime":"1970-01-02T00:00:00.070Z"})");
  EXPECT_EQ(from_json<Token>(stored, Form::stored).create_time, token.create_time);
  EXPECT_EQ(to_json(token, Form::shown).find("secretHash"), std::string::npos);
}

TEST(Codec, CopiesOnlyTheFieldThatAPathNames) {
  const Deployment from =
      requested(R"({"labels": {"a": "2"}, "terraformBlueprint": {"gitSource": {"ref": "next"}}})");
  Deployment to = requested(R"({"labels": {"a": "1", "b": "1", "c": "1"}, "workerPool": "p",
                                "terraformBlueprint": {"gitSource": {"repo": "/r"}}})");
  const auto copy = [&](const char* path) {
    copy_shaped_field(shape_of<Deployment>(), path, &from, &to);
  };
  for (const char* path :
       {"labels.a", "labels.b", "workerPool", "terraform_blueprint.git_source.ref"}) {
    copy(path);
  }
  EXPECT_EQ(to_json(to, Form::request),
            R"({"terraformBlueprint":{"gitSource":{"repo":"/r","ref":"next"}},)"
            R"("labels":{"a":"2","c":"1"}})");
  EXPECT_FAILURE(copy("state"), "is not a field that can be set");
  EXPECT_FAILURE(copy("workerPool.a"), "is not a field");
}

TEST(Redaction, ShowsInputsAndSensitiveOutputsToAppliersAndEnvironmentsToNobody) {
  Revision revision;
  revision.environment = {{"KEY", "from-environment"}};
  revision.terraform_blueprint.input_values = {{"in", {{R"("from-input")"}}}};
  revision.apply_results = {{{"secret", {{R"("from-output")"}, true}}, {"open", {{"42"}, false}}}};
  const auto shows = [&](Role role, const char* text) {
    return to_json(redacted(revision, role), Form::shown).find(text) != std::string::npos;
  };
  EXPECT_FALSE(shows(Role::admin, "from-environment"));
  EXPECT_FALSE(shows(Role::planner, "from-"));
  EXPECT_TRUE(shows(Role::viewer, "42"));
  EXPECT_TRUE(shows(Role::applier, "from-input"));
  EXPECT_TRUE(shows(Role::applier, "from-output"));
}

TEST(Names, GiveOneKeyToAllAddressesOfARepository) {
  for (const char* address : {"https://Git.example/acme/Infra.git", "git@git.example:acme/infra",
                              "ssh://git@git.example:22/acme/infra/", "git.example/acme/infra"}) {
    EXPECT_EQ(repository_key(address), "git.example/acme/infra") << address;
  }
  EXPECT_EQ(repository_key("file:///srv/Infra.git"), "/srv/Infra");
}

TEST(Policy, MatchesTheHostApartFromThePath) {
  const Policy policy{{"https://git.example/acme/*", "*.corp.example/*", "/srv/git/*"}};
  for (const char* allowed :
       {"git@git.example:acme/a/b.git", "https://x.corp.example/a", "/srv/git/a"}) {
    EXPECT_TRUE(policy.allows(allowed)) << allowed;
  }
  for (const char* other :
       {"https://git.example/acme-other/a", "https://git.example/acme/../other/a",
        "https://git.example@other.example/acme/a", "https://other.example/x.corp.example/a",
        "/x.corp.example/a", "/srv/git/../a"}) {
    EXPECT_FALSE(policy.allows(other)) << other;
  }
  EXPECT_FALSE(Policy().allows("/a"));
  EXPECT_TRUE(Policy{{"*"}}.allows("/a"));
}

}  // namespace
}  // namespace loam::server

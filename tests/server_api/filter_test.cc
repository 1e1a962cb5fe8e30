#include "server/api/lists/filter.h"

#include <gtest/gtest.h>

#include <string>
#include <utility>
#include <vector>

#include "server/model/codec.h"
#include "support/failure.h"

namespace loam::server::api {
namespace {

using Cases = std::vector<std::pair<std::string, std::string>>;

Filter filter_of(const std::string& text) { return {shape_of<Deployment>(), text}; }

TEST(Filters, SelectAsAip160Says) {
  const JsonDocument records = parse_json(R"([
    {"name": "a", "state": "ACTIVE", "labels": {"team": "red", "x-y": "1"}, "watchPaths": ["p", "q"],
     "createTime": "2030-01-01T00:00:00.500Z", "drift": {"resourceCount": 10}},
    {"name": "b", "state": "FAILED", "labels": {"team": "dark \"blue\""}, "ignoreWebhooks": true,
     "createTime": "2030-01-02T00:00:00.000Z", "drift": {"resourceCount": 9},
     "tfErrors": [{"resourceAddress": "t.a"}, {"resourceAddress": "t.b"}]},
    {"name": "c", "state": "CREATING", "annotations": {"a.b/c": "d"}, "driftCheckInterval": "100s",
     "createTime": "2030-01-03T00:00:00.000Z"}])");
  const Cases cases{
      {" ", "abc"},
      {"state=CREATING", "c"},
      {"state != ACTIVE", "bc"},
      {"labels.team = red", "a"},
      {"labels.team != red", "bc"},
      {"labels.team:*", "ab"},
      {"labels:x-y", "a"},
      {"-labels:*", "c"},
      {"labels.x-y:1", "a"},
      {R"(labels.team = "dark \"blue\"")", "b"},
      {"labels.team = 'dark*'", "b"},
      {"labels.team = *ed", "a"},
      {"labels.team = *r*", "ab"},
      {R"(annotations."a.b/c" = d)", "c"},
      {"ignore_webhooks = false", "ac"},
      {"drift.resourceCount > 9", "a"},
      {"drift.resourceCount >= 9", "ab"},
      {"drift.resourceCount > -1", "abc"},
      {"driftCheckInterval > 20s", "c"},
      {R"(createTime > "2030-01-01T00:00:00Z")", "abc"},
      {R"(create_time <= "2030-01-02T01:00:00+01:00")", "ab"},
      {"watchPaths:q", "a"},
      {"tfErrors.resourceAddress:t.b", "b"},
      {"name=a name=b", ""},
      {"name=a AND name=b OR name=c", ""},  // OR binds tighter.
      {"(name=a AND name=b) OR name=c", "c"},
      {"NOT(name=a OR name=b)", "c"},
      {"NOT name=a labels.team:*", "b"},
  };
  for (const auto& [text, expected] : cases) {
    const Filter filter = filter_of(text);
    std::string found;
    for (const Json& record : records.root().children()) {
      if (filter.matches(record)) found += record["name"].text();
    }
    EXPECT_EQ(found, expected) << text;
  }
}

TEST(Filters, RefuseTheRestByName) {
  const Cases cases{
      {"web", "searching all fields is not supported"},
      {"name=a and name=b", "word without a comparison"},
      {"regex(name, 'a')", "function"},
      {"name = lower(a)", "function"},
      {"state = (ACTIVE OR FAILED)", "group of values"},
      {"stat = ACTIVE", R"(Did you mean "state")"},
      {"name.first = a", "no field"},
      {"stateVersion = 1", "no field"},
      {"state = active", "one of CREATING"},
      {"ignoreWebhooks = 1", "true or false"},
      {"drift.resourceCount = 1.5", "whole number"},
      {"driftCheckInterval = 1h", "seconds"},
      {"createTime > yesterday", "a time such as"},
      {"labels = a", "has parts"},
      {"watchPaths = a", "is repeated"},
      {"name =", "lacks a field or a value"},
      {"name = a AND", "lacks a field or a value"},
      {"name = \"a\\", "quote open"},
      {"(name = a", "parenthesis open"},
      {"name = a)", "not open"},
      {std::string(100, '('), "too deeply"},
      {std::string(3000, ' '), "longer"},
  };
  for (const auto& [text, problem] : cases) {
    SCOPED_TRACE(text);
    EXPECT_FAILURE(filter_of(text), problem);
  }
}

TEST(Filters, TellTheIndexOnlyWhatEveryMatchHas) {
  const Cases cases{{"name=a state=ACTIVE", "ACTIVE"},
                    {"name=a OR state=ACTIVE", ""},
                    {"state!=ACTIVE", ""},
                    {"state>ACTIVE", ""},
                    {"NOT state=ACTIVE", ""}};
  for (const auto& [text, state] : cases) {
    EXPECT_EQ(filter_of(text).demanded_value("state"), state) << text;
  }
  EXPECT_EQ(filter_of("name=a*").demanded_value("name"), "");
}

}  // namespace
}  // namespace loam::server::api

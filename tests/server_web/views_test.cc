#include "server/client/views.h"

#include <gtest/gtest.h>

#include "server/web/assets.h"

namespace loam::server::client {
namespace {

TEST(ServerViews, AlignAndDisarmCells) {
  EXPECT_EQ(table({{"größe", "a\nb"}, {"\x1b[1m", "c"}}), "größe  a␊b\n␛[1m   c\n");
}

TEST(ServerViews, ShowNoSecretOfARecord) {
  const auto revision = JsonDocument::parse(R"({
    "name": "r-1", "state": "FAILED", "counts": {"add": 2, "other": 1},
    "terraformBlueprint": {"inputValues": {"password": {"inputValue": "hush"}}},
    "tfErrors": [{"resourceAddress": "a.b", "errorDescription": "one\u0007\ntwo"}],
    "applyResults": {"outputs": {"key": {"value": "hush", "sensitive": true}, "n": {"value": [1]}}}
  })");
  EXPECT_EQ(record_text(revision->root()), R"(Name:     r-1
State:    FAILED
Changes:  2 to add, 0 to change, 0 to destroy, 1 other
Inputs:   password

Errors:
  a.b: one␇
    two

Outputs:
  key = <sensitive>
  n = [1]
)");
}

TEST(ServerViews, ShowChangesByProperty) {
  const auto changes = JsonDocument::parse(R"([
    {"intent": "UPDATE", "terraformInfo": {"address": "a.b", "unit": "db"}, "propertyChanges": [
      {"path": "id", "before": "1", "afterUnknown": true},
      {"path": "key", "afterSensitivePaths": ["key"]}]},
    {"terraformInfo": {"address": "a.c"}, "propertyDrifts": [{"path": "n", "before": 1, "after": 2}]}
  ])");
  EXPECT_EQ(changes_text(changes->root()), R"(UPDATE  db: a.b
  id   "1" -> (known after apply)
  key  null -> (sensitive value)
DRIFTED  a.c
  n  1 -> 2
)");
}

TEST(WebAssets, AreFoundOnlyByTheirOwnPath) {
  EXPECT_TRUE(web::asset("/")->content_type.starts_with("text/html"));
  EXPECT_TRUE(web::asset("/assets/main.js")->content_type.starts_with("text/javascript"));
  for (const char* path :
       {"", "/main.js", "/assets/", "/assets/../assets.cc", "/assets/records.d.ts"}) {
    EXPECT_FALSE(web::asset(path)) << path;
  }
  EXPECT_EQ(web::content_security_policy().find("unsafe"), std::string::npos);
}

}  // namespace
}  // namespace loam::server::client

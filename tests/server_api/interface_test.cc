#include <fmt/core.h>
#include <gtest/gtest.h>

#include <set>
#include <string>

#include "base/file.h"
#include "base/os/program.h"
#include "base/strings.h"
#include "server/api/openapi.h"
#include "server/model/codec.h"
#include "server_api/api_fixture.h"

// fixtures/routes.txt holds every route, parameter, field and choice that has been released.
// Clients depend on them, so a release may only add to it. tools/refresh-generated adds.
namespace loam::server::api {
namespace {

using Promises = std::set<std::string>;

std::string type_of(const Json& schema) {
  if (const Json* parts = schema.find("allOf")) return type_of(parts->children()[0]);
  if (const Json* reference = schema.find("$ref")) return file_name(reference->text());
  if (const Json* items = schema.find("items")) return "list of " + type_of(*items);
  if (const Json* values = schema.find("additionalProperties")) return "map of " + type_of(*values);
  return schema.find("type") != nullptr ? std::string(schema["type"].text()) : "any";
}

void promise_operation(Promises& promises, std::string_view path, const Json& operation) {
  const std::string_view id = operation["operationId"].text();
  const std::string_view role = operation["x-role"].text();
  promises.insert(
      fmt::format("{} is {} {} for {}", id, operation.key(), path, role.empty() ? "all" : role));
  for (const Json& parameter : operation["parameters"].children()) {
    if (parameter["in"].text() != "query") continue;
    promises.insert(
        fmt::format("{} has {}: {}", id, parameter["name"].text(), type_of(parameter["schema"])));
  }
  for (const auto& [verb, body] : {std::pair("takes", &operation["requestBody"]),
                                   std::pair("gives", &operation["responses"].children()[0])}) {
    for (const Json& content : (*body)["content"].children()) {
      const Json* schema = content.find("schema");
      promises.insert(fmt::format(
          "{} {} {}", id, verb, schema != nullptr ? type_of(*schema) : std::string(content.key())));
    }
  }
}

Promises offered_promises() {
  const JsonDocument document = parse_json(openapi_document(routes()));
  Promises promises;
  for (const Json& path : document.root()["paths"].children()) {
    for (const Json& operation : path.children())
      promise_operation(promises, path.key(), operation);
  }
  for (const Json& schema : document.root()["components"]["schemas"].children()) {
    for (const Json& field : schema["properties"].children()) {
      promises.insert(fmt::format("{}.{}: {}", schema.key(), field.key(), type_of(field)));
      for (const Json& choice : field["enum"].children()) {
        promises.insert(fmt::format("{}.{} may be {}", schema.key(), field.key(), choice.text()));
      }
    }
  }
  return promises;
}

TEST(Interface, KeepsAllThatWasReleased) {
  const std::string path = FIXTURES "/routes.txt";
  const std::string released = read_file(path);
  const Promises offered = offered_promises();
  for (const std::string_view promise : split(trim(released), '\n')) {
    EXPECT_TRUE(offered.contains(std::string(promise))) << "No longer holds: " << promise;
  }
  if (HasFailure() || os::process_environment().get("LOAM_REFRESH_SNAPSHOT").empty()) return;
  std::string text;
  for (const std::string& promise : offered) text += promise + '\n';
  replace_file(path, text);
}

TEST(Interface, NamesEachRouteOnce) {
  std::set<std::string> seen;
  for (const Route& route : routes()) {
    EXPECT_TRUE(seen.emplace(route.id).second) << route.id;
    EXPECT_TRUE(seen.insert(fmt::format("{} {}", route.method, route.path)).second) << route.id;
  }
}

TEST(Interface, TheCheckOfAnswersFindsWhatDoesNotFit) {
  const JsonDocument document = parse_json(openapi_document(routes()));
  const auto problem = [&](std::string_view json) {
    return misfit(parse_json(json).root(), document.root()["components"]["schemas"]["Deployment"],
                  document.root());
  };
  EXPECT_EQ(problem(R"({"labels": {"a": "b"}, "drift": {"state": "NONE"}})"), "");
  EXPECT_EQ(problem(R"({"labels": {"a": 1}})"), ".labels.a is no string");
  EXPECT_EQ(problem(R"({"drift": {"state": "ODD"}})"), ".drift.state is none of its choices");
  EXPECT_EQ(problem(R"({"stateVersion": 1})"), ".stateVersion is undeclared");
}

}  // namespace
}  // namespace loam::server::api

#include "state/legacy.h"

#include <gtest/gtest.h>

#include "state/flat.h"
#include "state/format.h"
#include "state/samples.h"
#include "support/support.h"
#include "support/values.h"

namespace loam::state {
namespace {

using test::address_of;

State read_old(std::string text) {
  Diagnostics diagnostics;
  auto state = read_state(std::move(text), "s", diagnostics);
  EXPECT_EQ(test::codes(diagnostics), test::Codes{});
  return state.value_or(State());
}

constexpr std::string_view format_3 = R"({"version":3,"terraform_version":"0.11.7","serial":9,
 "lineage":"L","modules":[
  {"path":["root"],
   "outputs":{"names":{"type":"list","value":["a","b"]},
              "key":{"type":"string","value":"k","sensitive":true}},
   "resources":{
    "t_a.x.1":{"provider":"provider.t.west",
      "depends_on":["t_a.y.*","data.t_b.z","module.m","local.l","t_a.0ld"],
      "primary":{"id":"one","attributes":{"size":"3"},"tainted":true,"meta":{"schema_version":"2"}},
      "deposed":[{"id":"older"}]},
    "t_a.never":{"primary":{"id":""}},
    "data.terraform_remote_state.r":{"provider":"provider.terraform","primary":{"id":"r"}}}},
  {"path":["root","m","n"],"outputs":{"inner":{"type":"string","value":"i"}},
   "resources":{"t_a.y":{"provider":"","depends_on":["t_a.w"],"primary":{"id":"two"}}}}]})";

TEST(OldState, Format3KeepsEveryObject) {
  const State state = read_old(std::string(format_3));
  EXPECT_EQ(state.serial, 9U);
  EXPECT_EQ(state.lineage, "L");
  EXPECT_TRUE(is_from_old_engine(state));
  ASSERT_EQ(state.resources.size(), 3U);

  const Instance& first = *state.find(address_of("t_a.x[1]"));
  EXPECT_TRUE(first.current->tainted);
  EXPECT_EQ(first.current->schema_version, 2);
  EXPECT_EQ(first.current->private_data, R"({"schema_version":"2"})");
  EXPECT_EQ(first.current->flat_attributes.at("id"), "one");
  EXPECT_EQ(*first.current->dependencies, (std::vector<std::string>{"data.t_b.z", "t_a.y"}));
  EXPECT_EQ(first.deposed.at("00000001")->flat_attributes.at("id"), "older");
  EXPECT_EQ(state.find(address_of("module.m.module.n.t_a.y"))->current->dependencies->front(),
            "module.m.module.n.t_a.w");

  const auto provider_of = [&](const char* text) {
    return state.resources.at(address_of(text).whole()).provider.text();
  };
  EXPECT_EQ(provider_of("t_a.x"), R"(provider["registry.opentofu.org/-/t"].west)");
  EXPECT_EQ(provider_of("module.m.module.n.t_a.y"),
            R"(module.m.module.n.provider["registry.opentofu.org/-/t"])");
  EXPECT_EQ(provider_of("data.terraform_remote_state.r"),
            R"(provider["terraform.io/builtin/terraform"])");
}

TEST(OldState, Format3KeepsTheRootsOutputsAndSurvivesRewriting) {
  const State state = read_old(std::string(format_3));
  ASSERT_EQ(state.outputs.size(), 2U);
  EXPECT_EQ(state.outputs.at("names").value.type(), Type::list(Type::string()));
  EXPECT_TRUE(state.outputs.at("key").sensitive);
  const State again = read_old(write_state(state));
  EXPECT_TRUE(same_content(state, again));
  EXPECT_FALSE(is_from_old_engine(again));
}

TEST(OldState, DamagedFormat3IsRefused) {
  for (const std::string modules :
       {R"(7)", R"([{"path":["other"]}])", R"([{"path":["root"],"resources":[]}])",
        R"([{"path":["root"],"resources":{"t_a":{}}}])",
        R"([{"path":["root"],"resources":{"t_a.x.y":{}}}])",
        R"([{"path":["root"],"resources":{"t_a.x":{"primary":"p"}}}])",
        R"([{"path":["root"],"resources":{"t_a.x":{"provider":"? ?","primary":{"id":"1"}}}}])",
        R"([{"path":["root"],"outputs":{"o":{"value":"x","sensitive":"true"}}}])",
        R"([{"path":["root"])"}) {
    Diagnostics diagnostics;
    EXPECT_FALSE(read_state(R"({"version":3,"modules":)" + modules + "}", "s", diagnostics));
    EXPECT_EQ(test::codes(diagnostics), test::Codes{"state-damaged"}) << modules;
  }
}

TEST(OldState, EarlyFormat4HasNamesAndRelativeDependencies) {
  const State state = read_old(R"({"version":4,"terraform_version":"0.12.2","resources":[
    {"module":"module.m","mode":"managed","type":"t_a","name":"x","each":"list",
     "provider":"module.m.provider.t.west",
     "instances":[{"index_key":0,"attributes":{},"depends_on":["t_a.y[0]","module.n"]}]},
    {"mode":"managed","type":"t_a","name":"y","provider":"provider[\"registry.terraform.io/-/t\"]",
     "instances":[{"attributes":{}}]}]})");
  const address::Instance inner = address_of("module.m.t_a.x[0]");
  EXPECT_EQ(*state.find(inner)->current->dependencies, std::vector<std::string>{"module.m.t_a.y"});
  EXPECT_EQ(state.resources.at(inner.whole()).provider.alias, "west");
  for (const auto& [place, resource] : state.resources) {
    EXPECT_EQ(resource.provider.provider, legacy_provider("t"));
  }
}

TEST(OldState, DependenciesOfWhatWasNotKeptAreDropped) {
  const State state = read_old(R"({"version":4,"terraform_version":"0.12.2","resources":[
    {"mode":"managed","type":"t_a","name":"x","provider":"provider.t",
     "instances":[{"deposed":"00000001"}]},
    {"mode":"ephemeral","type":"t_a","name":"x","instances":[{"depends_on":["t_a.y"]}]}]})");
  EXPECT_EQ(state.find(address_of("t_a.x"))->current, nullptr);
}

TEST(OldState, FlatAttributesTakeTheShapeOfTheType) {
  struct Row {
    std::map<std::string, std::string> flat;
    const char* type;
    const char* json;
  };
  const Row rows[] = {{{{"a", "4"}}, R"("number")", "4"},
                      {{{"a", ""}}, R"("number")", "null"},
                      {{{"a", "1"}}, R"("bool")", "true"},
                      {{{"other", "1"}}, R"(["list","string"])", "null"},
                      {{{"a.#", "3"}, {"a.10", "z"}, {"a.2", "y"}, {"a.1", "x"}},
                       R"(["list","string"])",
                       R"(["x","y","z"])"},
                      {{{"a.#", "0"}, {"a.0", "stale"}}, R"(["list","string"])", "[]"},
                      {{{"a.%", "1"}, {"a.b.c", "d"}}, R"(["map","string"])", R"({"b.c":"d"})"},
                      {{{"a.#", "1"}, {"a.8812.port", "80"}, {"a.8812.gone", "x"}},
                       R"(["set",["object",{"port":"number"}]])",
                       R"([{"port":80}])"},
                      {{{"a.%", "1"}, {"a.k", "v"}},
                       R"("dynamic")",
                       R"({"value":{"k":"v"},"type":["object",{"k":"string"}]})"},
                      {{{"a", "one"}}, R"(["list","string"])", R"("one")"}};
  for (const Row& row : rows) {
    const Type type = Type::object({{"a", test::type_named(row.type)}});
    EXPECT_EQ(flat_to_json({.flat_attributes = row.flat}, type, Extras::drop),
              std::string(R"({"a":)") + row.json + "}");
  }
  EXPECT_EQ(flat_to_json({.flat_attributes = {{"l.#", "1"}, {"l.0.k", "v"}}}, Type::object({}),
                         Extras::keep),
            R"({"l":[{"k":"v"}]})");
}

}  // namespace
}  // namespace loam::state

#include <gtest/gtest.h>

#include "base/json.h"
#include "config/load.h"
#include "render/plan.h"
#include "render/state.h"
#include "samples.h"
#include "support/support.h"

namespace loam::render {
namespace {

/// The part of a document that a run of keys and indexes leads to, as compact JSON.
std::string part(const std::string& json, std::initializer_list<std::string_view> way) {
  const auto document = JsonDocument::parse(json);
  const Json* node = &document->root();
  for (const std::string_view step : way) {
    node = node->kind() == JsonKind::array ? &node->children()[std::stoul(std::string(step))]
                                           : &(*node)[step];
  }
  return JsonWriter().copy(*node).take();
}

std::unique_ptr<config::Config> sample_configuration() {
  const std::string requirement =
      "terraform {\n required_providers {\n"
      "  shop = { source = \"example.com/acme/shop\", version = \">= 1\" }\n }\n}\n";
  const config::SnapshotFiles files({{"main.tf", requirement + R"(
variable "size" { default = 2 }
provider "shop" { alias = "west" }
module "m" {
  source    = "./m"
  count     = var.size
  providers = { shop = shop.west }
}
resource "shop_box" "a" {
  text = module.m[0].out.x
  rule { k = "one" }
  rows { k = "legacy" }
})"},
                                     {"m/main.tf", requirement + R"(resource "shop_box" "b" {})"}});
  Diagnostics diagnostics;
  auto tree = config::Loader(files, {}, diagnostics)
                  .load_tree(
                      config::locate_in({{"m", "m"}}),
                      [](const auto& /*spelled_out*/) { return "example.com"; }, diagnostics);
  EXPECT_EQ(test::codes(diagnostics), test::Codes{});
  return tree;
}

state::State sample_state() {
  state::State state;
  const auto put = [&](std::string_view name, state::Object object) {
    const address::Instance address = instance_at(name);
    state.put(address, provider_of(address), {std::make_shared<state::Object>(std::move(object))});
  };
  put("module.a[0].module.b.shop_box.a", {.tainted = true, .attributes = R"({"list":["x"]})"});
  put("shop_key.k", {.attributes = R"({"id":"1","pin":"hush"})"});
  put("terraform_data.d", {.attributes = R"({"input":{"value":"hush","type":"string"},)"
                                         R"("output":{"value":"hush","type":"string"}})",
                           .sensitive_paths = {{PathStep::attribute("input")}}});
  state.outputs["pin"] = {Value::string("hush"), true};
  return state;
}

TEST(ConfigurationJson, DescribesExpressionsAndFollowsPassedProviders) {
  const plan::Schemas schemas = sample_schemas();
  const std::string json = configuration_json(*sample_configuration(), &schemas);
  EXPECT_EQ(part(json, {"root_module", "resources", "0", "expressions"}),
            R"({"rows":{"constant_value":[{"k":"legacy","v":null}]},)"
            R"("text":{"references":["module.m[0].out.x","module.m[0].out","module.m[0]"]},)"
            R"("rule":[{"k":{"constant_value":"one"}}]})");
  EXPECT_EQ(part(json, {"root_module", "module_calls", "m", "module", "resources", "0",
                        "provider_config_key"}),
            R"("shop.west")");
  EXPECT_EQ(part(json, {"provider_config", "shop.west", "version_constraint"}),
            R"("\u003e= 1.0.0")");
  EXPECT_EQ(
      part(configuration_json(*sample_configuration(), nullptr), {"root_module", "module_calls"}),
      R"({"m":{"source":"./m"}})");
}

TEST(PlanJson, MasksUnknownAndSensitiveParts) {
  plan::Plan plan = plan_of(
      {change_of(plan::Action::create_then_delete, "{input = 1}",
                 "{input = [secret, unknown], output = unknown}", "module.m[0].terraform_data.d")});
  plan.changes[0].replace_paths = {{PathStep::attribute("input")}};
  plan.outputs = {{"o", plan::Action::create, {}, value_of("{a = unknown}")}};
  plan.checks = {{.kind = state::CheckKind::output, .resource = {.name = "o"}}};
  const std::string json = plan_json(plan, *sample_configuration());
  EXPECT_EQ(
      part(json, {"resource_changes", "0", "change"}),
      R"({"actions":["create","delete"],"before":{"input":1,"output":null},)"
      R"("after":{"input":["hush",null]},"after_unknown":{"input":[false,true],"output":true},)"
      R"("before_sensitive":{},"after_sensitive":{"input":[true,false]},)"
      R"("replace_paths":[["input"]]})");
  EXPECT_EQ(part(json, {"planned_values", "outputs"}), R"({"o":{"sensitive":false}})");
  EXPECT_EQ(part(json, {"planned_values", "root_module", "child_modules", "0", "address"}),
            R"("module.m[0]")");
  EXPECT_EQ(part(json, {"output_changes", "o", "after_unknown"}), R"({"a":true})");
  EXPECT_EQ(part(json, {"variables"}), R"({"size":{"value":2}})");
  EXPECT_EQ(part(json, {"checks", "0", "address", "kind"}), R"("output_value")");
  EXPECT_EQ(part(json, {"prior_state"}), "null");
}

TEST(PlanJson, ListsAPriorObjectThatDoesNotFitItsSchema) {
  plan::Plan plan = plan_of({});
  const address::Instance address = instance_at("shop_key.k");
  const state::Object old{.schema_version = 7, .attributes = R"({"pin":"hush"})"};
  plan.prior_state.put(address, provider_of(address), {std::make_shared<state::Object>(old)});
  const std::string json = plan_json(plan);
  const std::string listed = part(json, {"prior_state", "values", "root_module", "resources", "0"});
  EXPECT_EQ(part(listed, {"address"}), R"("shop_key.k")");
  EXPECT_EQ(part(listed, {"schema_version"}), "7");
  EXPECT_EQ(part(listed, {"values_withheld"}), "true");
  EXPECT_LACKS(json, "hush");
}

TEST(StateJson, NestsModulesAndKeepsTheStoredMarks) {
  Diagnostics diagnostics;
  EXPECT_EQ(state_json({}, {}, diagnostics), "{\"format_version\":\"1.0\"}\n");
  const std::string root =
      part(state_json(sample_state(), sample_schemas(), diagnostics), {"values", "root_module"});
  EXPECT_EQ(part(root, {"resources", "0", "sensitive_values"}), R"({"pin":true})");
  EXPECT_EQ(part(root, {"resources", "1", "sensitive_values"}), R"({"input":true})");
  EXPECT_EQ(part(root, {"child_modules", "0", "child_modules", "0", "address"}),
            R"("module.a[0].module.b")");
  EXPECT_TRUE(diagnostics.empty());
}

TEST(StateText, ShowsObjectsByModuleWithoutSecrets) {
  Diagnostics diagnostics;
  EXPECT_EQ(state_text(sample_state(), sample_schemas(), {}, diagnostics), R"(# shop_key.k:
resource "shop_key" "k" {
    id    = "1"
    pin   = (sensitive value)
    token = (write-only attribute)
}

# terraform_data.d:
resource "terraform_data" "d" {
    input  = (sensitive value)
    output = (sensitive value)
}


# module.a[0].module.b.shop_box.a: (tainted)
resource "shop_box" "a" {
    list = [
        "x",
    ]
}


Outputs:

pin = (sensitive value)
)");
  EXPECT_HOLDS(instance_text(sample_state(), instance_at("shop_key.k"), sample_schemas(),
                             {.show_sensitive = true}, diagnostics),
               R"(pin   = "hush")");
  EXPECT_TRUE(diagnostics.empty());
}

TEST(StateText, RefusesAnObjectOfAnotherSchemaVersion) {
  plan::Schemas schemas = sample_schemas();
  for (auto& entry : schemas.resources) entry.second.version = 1;
  Diagnostics diagnostics;
  EXPECT_EQ(instance_text(sample_state(), instance_at("shop_key.k"), schemas, {}, diagnostics), "");
  EXPECT_EQ(test::codes(diagnostics), test::Codes{"state-not-shown"});
}

}  // namespace
}  // namespace loam::render

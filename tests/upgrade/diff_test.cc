#include <gtest/gtest.h>

#include <map>
#include <string>
#include <vector>

#include "base/json.h"
#include "project/project.h"
#include "support/support.h"
#include "upgrade/diff/places.h"
#include "upgrade/diff/views.h"

namespace loam::upgrade {
namespace {

using schema::make_block;

struct MadeUpSchema final : provider::ProviderSchema {
  schema::BlockPtr own = make_block({});
  std::map<std::pair<address::Mode, std::string>, schema::BlockPtr> blocks;
  std::vector<provider::FunctionSignature> signatures;

  [[nodiscard]] schema::Schema settings() const override { return {0, own}; }
  [[nodiscard]] schema::Schema meta() const override { return {}; }
  [[nodiscard]] schema::Schema find(address::Mode mode, std::string_view type) const override {
    return {0, blocks.at({mode, std::string(type)})};
  }
  [[nodiscard]] std::vector<std::string> types(address::Mode mode) const override {
    std::vector<std::string> names;
    for (const auto& [key, block] : blocks) {
      if (key.first == mode) names.push_back(key.second);
    }
    return names;
  }
  [[nodiscard]] std::vector<provider::FunctionSignature> functions() const override {
    return signatures;
  }
  [[nodiscard]] bool plans_destroy() const override { return false; }
};

schema::Attribute option(std::string name, Type type = Type::string()) {
  return {.name = std::move(name), .type = type, .optional = true};
}
schema::Attribute needed(std::string name) {
  return {.name = std::move(name), .type = Type::string(), .required = true};
}

MadeUpSchema old_release() {
  MadeUpSchema release;
  release.own = make_block({option("region"), needed("user")});
  release.blocks[{address::Mode::managed, "kite_box"}] = make_block(
      {option("color"), option("id"), option("label"), option("size"), option("token"),
       option("zone"),
       option("owners",
              Type::map(Type::object({{"mail", Type::string()}, {"name", Type::string()}})))},
      {{.name = "rule", .block = make_block({option("port"), option("action")})}});
  release.blocks[{address::Mode::managed, "kite_string"}] =
      make_block({option("a"), option("b"), option("c")});
  release.blocks[{address::Mode::data, "kite_box"}] = make_block({option("zone")});
  release.signatures = {
      {.name = "fold", .parameters = {{"a", Type::string()}}, .returns = Type::string()}};
  return release;
}

MadeUpSchema new_release() {
  MadeUpSchema release;
  release.own = make_block({needed("region"), option("user")});
  schema::Attribute label = option("label");
  label.documentation.deprecated = true;
  schema::Attribute token = option("token");
  token.sensitive = true;
  release.blocks[{address::Mode::managed, "kite_box"}] =
      make_block({option("color_name"),
                  {.name = "id", .type = Type::string(), .computed = true},
                  label,
                  option("size", Type::list(Type::number())),
                  token,
                  option("weight"),
                  option("owners", Type::map(Type::object({{"name", Type::string()}})))},
                 {{.name = "rule", .block = make_block({needed("action")}), .max_items = 1}});
  release.blocks[{address::Mode::managed, "kite_line"}] =
      make_block({option("a"), option("b"), option("c")});
  release.signatures = {
      {.name = "fold", .parameters = {{"a", Type::number()}}, .returns = Type::string()}};
  return release;
}

constexpr std::string_view kite_module = R"(provider "kite" {}
resource "kite_box" "a" {
  count  = 2
  color  = "red"
  zone   = "secret-zone"
  owners = { mail = { mail = "m", name = "n" } }
  rule {
    port   = 1
    action = "allow"
  }
  dynamic "rule" {
    for_each = []
    content { port = 2 }
  }
  lifecycle {
    ignore_changes = [label]
    postcondition {
      condition     = self.size != ""
      error_message = "Empty."
    }
  }
}
data "kite_box" "b" {}
output "zones" { value = kite_box.a[*].zone }
output "port" { value = kite_box.a[length([])].rule[0].port }
output "token" { value = "${kite_box.a[0].token} ${kite_box.a[0].id}" }
output "name" { value = kite_box.a[0].owners.mail.name }
output "fold" { value = provider::kite::fold("x") }
module "inner" { source = "./inner" }
terraform {
  required_providers { kite = {} }
}
)";

SchemaDiff kite_diff() {
  const test::TemporaryDirectory folder;
  folder.write("main.tf", kite_module);
  folder.write("inner/main.tf.json", R"({"resource": {
  "kite_box": {"c": {
    "rule": [{"action": "deny",
              "port": 3}]}},
  "kite_string": {"d": {}}},
  "output": {"o": {"value": "${kite_box.c.color}"}}})");
  const Cancellation never;
  project::Project project({.directory = folder.path()}, never);
  Diagnostics diagnostics;
  const config::Config* tree =
      project.config(config::locate_in({{"inner", "inner"}}), nullptr, diagnostics);
  EXPECT_EQ(test::codes(diagnostics), test::Codes{});
  SchemaDiff diff{*address::Provider::parse("kite"),
                  {{1, 0, 0}},
                  {{2, 0, 0}},
                  compare_schemas(old_release(), new_release())};
  if (tree != nullptr) find_places(diff, *tree, folder.path());
  return diff;
}

TEST(SchemaDiff, NamesEachChangeWithItsLines) {
  EXPECT_EQ(diff_text(kite_diff()), R"(hashicorp/kite 1.0.0 -> 2.0.0
16 schema change(s): 13 breaking, 13 touching this configuration.

In this configuration:
  removed         resource kite_box.owners.mail
                    main.tf:6: kite_box.a sets it
  removed         resource kite_box.rule.port
                    inner/main.tf.json:4: kite_box.c sets it
                    main.tf:8: kite_box.a sets it
                    main.tf:13: kite_box.a sets it
                    main.tf:25: read from kite_box.a
  removed         resource kite_box.zone
                    main.tf:5: kite_box.a sets it
                    main.tf:24: read from kite_box.a
  removed         data source kite_box
                    main.tf:23: data.kite_box.b
  renamed         resource kite_box.color, probably to color_name
                    inner/main.tf.json:6: read from kite_box.c
                    main.tf:4: kite_box.a sets it
  renamed         resource kite_string, probably to kite_line
                    inner/main.tf.json:5: kite_string.d
  retyped         resource kite_box.size, from string to list(number)
                    main.tf:18: read from kite_box.a
  retyped         function fold, from (string) string to (number) string
                    main.tf:28: a call of provider::kite::fold
  newly required  setting region
                    main.tf:1: provider kite does not set it
  newly required  resource kite_box.rule.action
                    main.tf:11: kite_box.a does not set it
  more limited    resource kite_box.rule, from 0 or more to 0 to 1
                    inner/main.tf.json:3: kite_box.c sets it
                    main.tf:7: kite_box.a sets it
                    main.tf:11: kite_box.a sets it
  now sensitive   resource kite_box.token
                    main.tf:26: read from kite_box.a
  deprecated      resource kite_box.label
                    main.tf:16: kite_box.a ignores changes to it

Elsewhere:
  now read-only   resource kite_box.id
  redeclared      setting user, from required to optional
  added           resource kite_box.weight
)");
}

TEST(SchemaDiff, HasOtherViewsThatHoldNoValue) {
  const SchemaDiff diff = kite_diff();
  const std::string markdown = diff_markdown(diff, 1);
  EXPECT_NE(markdown.find("- **removed**: resource `kite_box.zone`\n  - `main.tf:5: kite_box.a"),
            std::string::npos);
  EXPECT_TRUE(
      markdown.ends_with("For 2 more, run: loam providers diff hashicorp/kite 1.0.0 2.0.0\n"));
  const std::string json = diff_json(diff);
  const JsonDocument document = *JsonDocument::parse(json);
  const Json& renamed = document.root()["changes"].children()[4];
  EXPECT_EQ(renamed["kind"].text(), "renamed");
  EXPECT_EQ(renamed["to"].text(), "color_name");
  EXPECT_EQ(renamed["places"].children()[1]["line"].text(), "4");
  EXPECT_EQ((markdown + json).find("secret-zone"), std::string::npos);
}

TEST(SchemaDiff, GuessesNoRenameThatIsInDoubt) {
  MadeUpSchema before;
  MadeUpSchema after;
  before.own = make_block({option("key"), option("host")});
  after.own =
      make_block({option("access_key"), option("secret_key"), option("host_port", Type::number())});
  for (const SchemaChange& change : compare_schemas(before, after)) {
    EXPECT_NE(change.kind, SchemaChange::Kind::renamed);
  }
  EXPECT_TRUE(compare_schemas(old_release(), old_release()).empty());
}

}  // namespace
}  // namespace loam::upgrade

#include <gtest/gtest.h>

#include <algorithm>

#include "config/loading.h"
#include "config/module_source.h"
#include "config/requirements.h"
#include "support/support.h"

namespace loam::config {
namespace {

using Names = std::vector<std::string>;
using test::codes;
using test::Codes;

std::unique_ptr<Config> load_valid(TextsByPath texts, EarlyContext context = {.directory = "/p"}) {
  Diagnostics diagnostics;
  auto tree = load_texts(std::move(texts), diagnostics, std::move(context));
  EXPECT_FALSE(diagnostics.has_errors()) << diagnostics.begin()->summary;
  return tree;
}

std::string_view text_of(const Expression* expression) { return hcl::range_of(*expression).text(); }

const Resource& first_resource(const Config& config) {
  return config.module->resources.begin()->second;
}

TEST(Files, TofuHidesItsTwinAndOverridesComeLast) {
  EXPECT_EQ(module_file_names({".hidden.tf", "a.tf", "a.tf.json", "a.tofu", "a_override.tf",
                               "b.tf.json", "b.tofu.json", "main.tf~", "notes.md",
                               "override.tofu.json", "z.tf", "zoverride.tf"}),
            (Names{"a.tf.json", "a.tofu", "b.tofu.json", "z.tf", "zoverride.tf", "a_override.tf",
                   "override.tofu.json"}));
}

TEST(Files, AMissingFolderIsAnError) {
  const test::TemporaryDirectory folder;
  const DiskFiles files(folder.path("absent"));
  Diagnostics diagnostics;
  const Loader loader(files, {}, diagnostics);
  EXPECT_EQ(codes(diagnostics), Codes{"unreadable-module"});
}

TEST(Files, ASnapshotLoadsAsTheDiskDid) {
  const test::TemporaryDirectory folder;
  folder.write("root/main.tf", "module \"a\" { source = \"../shared\" }");
  folder.write("root/folder.tf/x", "");
  folder.write("shared/main.tf", "variable \"v\" {}");
  const DiskFiles disk(folder.path("root"));
  const auto host = [](const auto&) { return "h.test"; };
  Diagnostics diagnostics;
  const auto tree =
      Loader(disk, {}, diagnostics).load_tree(locate_in({{"a", "../shared"}}), host, diagnostics);

  const SnapshotFiles snapshot(snapshot_files(*tree));
  const auto again = Loader(snapshot, {}, diagnostics)
                         .load_tree(locate_in(module_directories(*tree)), host, diagnostics);
  EXPECT_TRUE(diagnostics.empty());
  EXPECT_EQ(again->module->files.size(), 1U);
  EXPECT_TRUE(again->descendant({{"a"}})->module->variables.contains("v"));

  std::ignore = Loader(snapshot, {}, diagnostics).load_tree(locate_in({}), host, diagnostics);
  EXPECT_EQ(codes(diagnostics), Codes{"module-not-in-plan"});
}

TEST(Tree, CallsOfOneFolderShareItsModule) {
  const auto tree = load_valid(
      {{"main.tf", "module \"a\" { source = \"./m\" }\nmodule \"b\" { source = \"./m/\" }"},
       {"m/main.tf", ""}});
  const Config& a = *tree->children.at("a");
  EXPECT_EQ(a.module, tree->children.at("b")->module);
  EXPECT_EQ(a.parent, tree.get());
  EXPECT_EQ(a.directory, "m");
  EXPECT_EQ(tree->descendant({{"a", "x"}}), nullptr);
}

TEST(Tree, AsksOnceForJustTheVariablesThatSourcesUse) {
  Names asked;
  EarlyContext context{.directory = "/p", .workspace = "prod"};
  context.root_variable = [&](const Variable& variable, Diagnostics&) {
    asked.push_back(variable.name);
    return std::optional(Input{Value::string("Lite")});
  };
  const auto tree = load_valid({{"main.tf", R"(
variable "flavour" {}
variable "unused" {}
locals { folder = "./${lower(var.flavour)}/${terraform.workspace}" }
module "a" { source = local.folder }
module "b" { source = "./${var.flavour}" })"}},
                               context);
  EXPECT_EQ(asked, Names{"flavour"});
  EXPECT_EQ(tree->children.at("a")->source, "./lite/prod");
}

TEST(Tree, ALongChainOfLocalsIsRefusedAndNotFollowed) {
  std::string text = "module \"m\" { source = local.n0 }\nlocals {\n";
  for (int i = 0; i < 1100; ++i) {
    text += "n" + std::to_string(i) + " = local.n" + std::to_string(i + 1) + "\n";
  }
  Diagnostics diagnostics;
  load_texts({{"main.tf", text + "}"}}, diagnostics);
  EXPECT_EQ(std::ranges::count(codes(diagnostics), "early-cycle"), 1);
}

TEST(Resources, MetaArgumentsLeaveTheBodyUnlessEscaped) {
  const auto tree = load_valid({{"main.tf", R"(
provider "a" {
  alias    = "x"
  for_each = { k = 1 }
}
resource "a_b" "c" {
  count      = 2
  provider   = a.x["k"]
  depends_on = ["a_b.d"]
  size       = 1
  _ { count = 3 }
  lifecycle {
    create_before_destroy = false
    ignore_changes        = [tags["a"]]
  }
  provisioner "local-exec" {
    when       = destroy
    on_failure = continue
  }
})"}});
  const Resource& resource = first_resource(*tree);
  Diagnostics diagnostics;
  const hcl::Content content = resource.body->content({{{"size"}, {"count", true}}}, diagnostics);
  EXPECT_EQ(text_of(content.find("count")->expression), "3");
  EXPECT_EQ(text_of(resource.repetition.count), "2");
  EXPECT_EQ(resource.provider_reference.text(), "a.x");
  EXPECT_EQ(hcl::evaluate_constant(*resource.provider_reference.key, diagnostics),
            Value::string("k"));
  EXPECT_EQ(resource.depends_on.at(0)->text(), "a_b.d");
  EXPECT_EQ(resource.create_before_destroy, std::optional(false));
  EXPECT_EQ(resource.ignore_changes.at(0)->text(), "tags[\"a\"]");
  EXPECT_TRUE(resource.provisioners.at(0).on_destroy);
  EXPECT_TRUE(resource.provisioners.at(0).continue_on_failure);
  EXPECT_TRUE(diagnostics.empty());
}

TEST(Overrides, ReplaceArgumentsOneByOneAndBlocksByType) {
  const auto tree = load_valid({{"main.tf", R"(
variable "v" {
  default   = "1"
  sensitive = true
}
resource "a" "b" {
  kept    = 1
  changed = 1
  rule {}
  rule {}
  other {}
  lifecycle { prevent_destroy = true }
})"},
                                {"a_override.tf", R"(
variable "v" { type = number }
resource "a" "b" {
  changed = 2
  dynamic "rule" {}
  lifecycle { ignore_changes = all }
})"},
                                {"override.tf.json", R"({"resource":{"a":{"b":{"changed":3}}}})"}});
  const Variable& variable = tree->module->variables.at("v");
  EXPECT_TRUE(variable.sensitive);
  EXPECT_TRUE(variable.default_value->is(TypeKind::number));

  const Resource& resource = first_resource(*tree);
  Diagnostics diagnostics;
  const hcl::Content content = resource.body->content(
      {{{"kept", true}, {"changed"}}, {{"rule"}, {"other"}, {"dynamic", {"type"}}}}, diagnostics);
  EXPECT_TRUE(diagnostics.empty());
  EXPECT_EQ(text_of(content.find("changed")->expression), "3");
  ASSERT_EQ(content.blocks.size(), 2U);
  EXPECT_EQ(content.blocks[0].type, "other");
  EXPECT_EQ(content.blocks[1].type, "dynamic");
  EXPECT_TRUE(resource.prevent_destroy);
  EXPECT_TRUE(resource.ignore_all_changes);
}

TEST(Requirements, UniteTheTreeUnderTheChosenHost) {
  Diagnostics diagnostics;
  const auto tree = load_texts({{"main.tf", R"(
terraform {
  required_providers {
    mine  = { source = "acme/cloud", version = ">= 1" }
    other = { source = "example.com/acme/other" }
  }
}
resource "terraform_data" "a" {}
module "m" { source = "./m" })"},
                                {"m/main.tf", R"(
terraform {
  required_providers {
    cloud = { source = "acme/cloud", version = "<3" }
  }
}
data "null_x" "a" {})"}},
                               diagnostics, {}, "h.test");
  Names found;
  for (const auto& [provider, requirement] : provider_requirements(*tree)) {
    found.push_back(provider.text() + " " + requirement.constraints.text());
  }
  EXPECT_EQ(found, (Names{"example.com/acme/other ", "h.test/acme/cloud >= 1.0.0, < 3.0.0",
                          "h.test/hashicorp/null ", "terraform.io/builtin/terraform "}));
  EXPECT_EQ(tree->local_name_of({"h.test", "acme", "cloud"}), "mine");
  EXPECT_EQ(tree->provider_named("cloud").text(), "h.test/hashicorp/cloud");
}

TEST(Variables, SettleToTheInputOrTheDefault) {
  const auto tree = load_valid({{"main.tf", R"(
variable "strict" {
  type     = number
  default  = 7
  nullable = false
}
variable "secret" {
  type      = map(number)
  sensitive = true
})"}});
  const Variable& strict = tree->module->variables.at("strict");
  const Variable& secret = tree->module->variables.at("secret");
  Diagnostics diagnostics;
  const auto settle = [&](const Variable& variable, Value value) {
    const Input input{std::move(value)};
    return settle_variable(variable, &input, "var.x", diagnostics);
  };
  EXPECT_EQ(settle(strict, Value()), *strict.default_value);
  EXPECT_TRUE(settle(strict, Value::string("8")).is(TypeKind::number));
  EXPECT_TRUE(settle(secret, Value()).is_sensitive());
  EXPECT_TRUE(diagnostics.empty());

  EXPECT_FALSE(settle(secret, Value::object({{"hunter2", Value::string("x")}})).is_known());
  EXPECT_FALSE(settle_variable(secret, nullptr, "var.x", diagnostics).is_known());
  EXPECT_EQ(codes(diagnostics), (Codes{"invalid-variable-value", "required-variable"}));
  EXPECT_EQ(diagnostics.begin()->detail.find("hunter2"), std::string::npos);
}

TEST(ModuleSources, HaveAKindAndANormalForm) {
  struct Row {
    std::string_view source;
    SourceKind kind;
    std::string_view normal;
  };
  const Row rows[] = {
      {"./a/../b/", SourceKind::local, "./b"},
      {"..\\a", SourceKind::local, "../a"},
      {"../", SourceKind::local, "../"},
      {"/opt/m", SourceKind::absolute, "file:///opt/m"},
      {"acme/net/aws//sub", SourceKind::registry, "h.test/acme/net/aws//sub"},
      {"r.test/acme/net/aws", SourceKind::registry, "r.test/acme/net/aws"},
      {"github.com/a/b//c?ref=v1", SourceKind::remote, "git::https://github.com/a/b.git//c?ref=v1"},
      {"git@g.test:a/b.git", SourceKind::remote, "git::ssh://git@g.test/a/b.git"},
      {"git::https://g.test/a.git", SourceKind::remote, "git::https://g.test/a.git"},
      {"github.com/a/b/c/d?ref=v1", SourceKind::remote,
       "git::https://github.com/a/b.git//c/d?ref=v1"},
      {"bitbucket.org/a/b.git", SourceKind::remote, "git::https://bitbucket.org/a/b.git"},
      {"git::git@g.test:/a.git//m/?ref=x/y&depth=1", SourceKind::remote,
       "git::ssh://git@g.test/a.git//m?depth=1&ref=x%2Fy"},
      {"git::me@g.test:a.git", SourceKind::remote, "git::me@g.test:a.git"},
      {"git::/srv/a.git//m", SourceKind::remote, "git::file:///srv/a.git//m"},
      {"https://w.test/a.zip//./m?u=//x", SourceKind::remote, "https://w.test/a.zip//m?u=//x"},
      {"b.s3-eu-west-1.amazonaws.com/m.zip", SourceKind::remote,
       "s3::https://s3-eu-west-1.amazonaws.com/b/m.zip"},
      {"s3.amazonaws.com/b/m.zip", SourceKind::remote, "s3::https://s3.amazonaws.com/b/m.zip"},
      {"www.googleapis.com/storage/v1/b/m", SourceKind::remote,
       "gcs::https://www.googleapis.com/storage/v1/b/m"},
      {"R.test:443/Acme/net/aws", SourceKind::registry, "r.test/Acme/net/aws"},
      {"github.com/a", SourceKind::invalid, "github.com/a"},
      {"git::../a", SourceKind::invalid, "git::../a"},
      {"git::--upload-pack=x", SourceKind::invalid, "git::--upload-pack=x"},
      {"acme/net/aws//m/../..", SourceKind::invalid, "acme/net/aws//m/../.."},
      {"modules/m", SourceKind::invalid, "modules/m"},
      {"", SourceKind::invalid, ""},
  };
  for (const Row& row : rows) {
    EXPECT_EQ(module_source_kind(row.source), row.kind) << row.source;
    EXPECT_EQ(normal_module_source(row.source, "h.test"), row.normal);
    EXPECT_EQ(normal_module_source(row.normal, "h.test"), row.normal);
  }
}

TEST(EarlyValues, AChainOfDeepExpressionsIsRefusedBeforeTheStackEnds) {
  constexpr int links = 900;
  std::string calls;
  for (int i = 0; i < 100; ++i) calls += "lower(";
  std::string text = "module \"m\" { source = local.l0 }\nlocals {\n";
  for (int i = 0; i < links; ++i) {
    text += "l" + std::to_string(i) + " = " + calls + "local.l" + std::to_string(i + 1);
    text += std::string(100, ')') + "\n";
  }
  text += "l" + std::to_string(links) + " = \"./m\"\n}\n";
  Diagnostics diagnostics;
  load_texts({{"main.tf", text}}, diagnostics);
  EXPECT_EQ(std::ranges::count(test::codes(diagnostics), "early-cycle"), 1);
}

}  // namespace
}  // namespace loam::config

#include <gtest/gtest.h>
#include <unistd.h>

#include "base/file.h"
#include "config/load.h"
#include "install/cli_config.h"
#include "install/identity.h"
#include "install/layout.h"
#include "support/support.h"

namespace loam::install {
namespace {

using test::codes;
using test::Codes;

address::Provider from_opentofu(std::string type) {
  return {std::string(address::default_registry), "hashicorp", std::move(type)};
}
address::Provider from_terraform(std::string type) {
  return {std::string(terraform_registry), "hashicorp", std::move(type)};
}

class Directory : public testing::Test {
 protected:
  CliConfig read_settings(std::string_view text) {
    folder.write(".tofurc", text);
    return load_cli_config({{{"HOME", folder.path()}}}, "/", diagnostics);
  }

  std::unique_ptr<config::Config> load(const config::Locator& locate) {
    const config::DiskFiles files(layout.directory);
    const auto host = [](const auto&) { return std::string(address::default_registry); };
    return config::Loader(files, {}, diagnostics).load_tree(locate, host, diagnostics);
  }

  test::TemporaryDirectory folder;
  Layout layout{folder.path("root"), folder.path("root/.terraform")};
  Diagnostics diagnostics;
};

TEST_F(Directory, ReadsTheCliConfigurationInBothSyntaxes) {
  for (const std::string_view text :
       {R"(# A comment.
plugin_cache_dir = "${HOME}/cache" // Another.
credentials "h.test" { token = "t" }
provider_installation {
  dev_overrides { "hashicorp/null" = "/dev/bin" }
  /* And another. */
  filesystem_mirror {
    path    = "/mirror"
    include = ["hashicorp/*", "h.test/*/*",]
    exclude = ["hashicorp/aws"]
  }
  direct {}
})",
        R"({"plugin_cache_dir": "$HOME/cache", "provider_installation": [{
  "dev_overrides": {"hashicorp/null": "/dev/bin"},
  "filesystem_mirror": [{"path": "/mirror", "include": ["hashicorp/*", "h.test/*/*"],
                         "exclude": ["hashicorp/aws"]}],
  "direct": [{}]}]})"}) {
    const CliConfig settings = read_settings(text);
    EXPECT_TRUE(diagnostics.empty());
    EXPECT_EQ(settings.plugin_cache_directory, folder.path("cache"));
    EXPECT_EQ(settings.dev_overrides.at(from_opentofu("null")), "/dev/bin");
    ASSERT_EQ(settings.methods.size(), 2U);
    const Method& mirror = settings.methods[0];
    EXPECT_EQ(mirror.location, "/mirror");
    EXPECT_TRUE(mirror.serves(from_terraform("tls")));
    EXPECT_TRUE(mirror.serves({"h.test", "a", "b"}));
    EXPECT_FALSE(mirror.serves(from_opentofu("aws")));
    EXPECT_FALSE(mirror.serves({"other.test", "hashicorp", "tls"}));
  }
}

TEST_F(Directory, ImpliesMirrorsWhereNoneAreConfigured) {
  const CliConfig settings = read_settings("");
  EXPECT_TRUE(settings.implied);
  EXPECT_EQ(settings.methods.at(0).location, "terraform.d/plugins");
  EXPECT_EQ(settings.methods.at(1).location, folder.path(".terraform.d/plugins"));
  EXPECT_EQ(settings.cache_directory, folder.path(".cache/loam"));
  std::ignore = load_cli_config({{{"TF_CLI_CONFIG_FILE", "absent"}}}, folder.path(), diagnostics);
  EXPECT_EQ(codes(diagnostics), Codes{"cli-config-missing"});
}

TEST_F(Directory, RefusesABadCliConfigurationWithoutShowingIt) {
  const std::string texts[] = {"token = \"hunter2",
                               "a { token = hunter2",
                               R"(token = "hunter2\q")",
                               R"(token = "hunter2\u12")",
                               "/* provider_installation {}",
                               std::string(1, '\0') + "provider_installation {}",
                               "a = " + std::string(5000, '['),
                               "provider_installation { pigeon {} }",
                               "provider_installation { filesystem_mirror {} }",
                               "provider_installation { direct { exclude = [\"aws\"] } }",
                               "provider_installation {}\nprovider_installation {}"};
  for (const std::string& text : texts) {
    diagnostics = {};
    read_settings(text);
    ASSERT_EQ(codes(diagnostics), Codes{"invalid-cli-config"}) << text;
    EXPECT_EQ(diagnostics.begin()->detail.find("hunter2"), std::string::npos);
  }
}

TEST_F(Directory, ReadsEscapesInTheCliConfiguration) {
  EXPECT_EQ(
      read_settings(R"(plugin_cache_dir = "/a\u0026\\\"\t\U0001F331")").plugin_cache_directory,
      "/a&\\\"\t\U0001F331");
}

TEST_F(Directory, WarnsOfSlipsInTheCliConfiguration) {
  read_settings("disable_checkpoint = true\nprovider_installation { direct { novelty = 1 } }");
  EXPECT_TRUE(diagnostics.empty());
  for (const char* text :
       {"provider_instalation {}", R"(provider_installation { direct { excludes = ["a/b"] } })"}) {
    diagnostics = {};
    read_settings(text);
    EXPECT_EQ(codes(diagnostics), Codes{"cli-setting-misspelled"}) << text;
  }
}

TEST_F(Directory, KeepsTheRegistryThatItUses) {
  state::State state;
  state.resources[{}].provider.provider = from_terraform("null");
  EXPECT_EQ(default_host({}, nullptr, {}), address::default_registry);
  EXPECT_EQ(default_host({}, &state, {}), terraform_registry);
  EXPECT_EQ(default_host({{from_terraform("tls"), {}}}, nullptr, {}), terraform_registry);
  EXPECT_EQ(default_host({{from_opentofu("tls"), {}}}, &state, {}), address::default_registry);
  EXPECT_EQ(default_host({}, &state, {from_terraform("null")}), address::default_registry);

  folder.write("root/main.tf", "resource \"null_resource\" \"a\" {}");
  adopt_providers(state, *load(config::locate_in({})), diagnostics);
  EXPECT_EQ(state.resources[{}].provider.provider, from_opentofu("null"));
  EXPECT_EQ(codes(diagnostics), Codes{"provider-registry-changed"});
}

}  // namespace
}  // namespace loam::install

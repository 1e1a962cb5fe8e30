#include <fmt/core.h>
#include <gtest/gtest.h>

#include "base/os/program.h"
#include "base/process.h"
#include "base/strings.h"
#include "loam/sdk/harness.h"
#include "rig.h"

namespace loam::test {
namespace {

using Changes = sdk::Harness::Changes;

/// Runs with Loam, and with the other engines where they are on the PATH.
class SdkWithEngine : public ::testing::TestWithParam<std::string> {
 protected:
  void SetUp() override {
    if (GetParam() == "loam") return;
    const std::string path = os::process_environment().get("PATH");
    for (const std::string_view folder : split(path, ':')) {
      if (file_kind(fmt::format("{}/{}", folder, GetParam())) == FileKind::regular) return;
    }
    GTEST_SKIP() << GetParam() << " is not on the PATH";
  }

  static sdk::HarnessOptions options(const std::string& provider) {
    return {.provider = SDK_PROGRAMS "/terraform-provider-" + provider,
            .engine = GetParam() == "loam" ? SDK_PROGRAMS "/loam" : GetParam()};
  }
};

INSTANTIATE_TEST_SUITE_P(, SdkWithEngine, ::testing::Values("loam", "tofu", "terraform-1.5.7"),
                         [](const auto& it) { return it.param.substr(0, it.param.find('-')); });

std::string site(std::string_view name, std::string_view content) {
  return fmt::format(R"(
    resource "files_directory" "d" {{ path = "site" }}
    resource "files_file" "f" {{
      path    = "${{files_directory.d.path}}/{}"
      content = "{}"
    }}
    data "files_file" "f" {{ path = files_file.f.id }}
  )",
                     name, content);
}

TEST_P(SdkWithEngine, FilesLiveDriftAndGo) {
  sdk::Harness test(options("files"));
  const std::string file = test.directory() + "/site/a";
  test.apply(site("a", "abc"));
  EXPECT_EQ(read_file(file), "abc");
  EXPECT_TRUE(test.state("data.files_file.f")["sha256"].as<std::string>()->starts_with("ba7816bf"));
  test.import("files_file.f", "./site/a");
  test.import("files_directory.d", "site/");
  EXPECT_EQ(test.plan(site("./a", "abc")), Changes{});
  EXPECT_EQ(test.plan(site("b", "abc")).at("files_file.f"), "replace");

  replace_file(file, "\xff", 0400);
  EXPECT_EQ(test.plan(site("a", "abc")).at("files_file.f"), "update");
  test.apply(site("a", "abc"));
  EXPECT_EQ(read_file(file), "abc");
  test.destroy();
  EXPECT_EQ(file_kind(test.directory() + "/site"), FileKind::missing);
}

TEST_P(SdkWithEngine, FilesLeavesAloneWhatItDidNotMake) {
  sdk::Harness test(options("files"));
  create_directories(test.directory() + "/site");
  EXPECT_TRUE(contains(test.apply_failing(site("a", "")), "Path already exists"));
  EXPECT_TRUE(test.state("files_directory.d").is_null());
}

TEST_P(SdkWithEngine, TasksTakeTheServersDefaults) {
  Process api(
      {.command = {SDK_PROGRAMS "/tasks-api"}, .environment = {{{"TASKS_TOKEN", "sesame"}}}});
  std::string url;
  for (std::string c; (c = read_all(api.output().get(), "the API", 1)) != "\n" && !c.empty();)
    url += c;
  const auto task = [&](std::string_view arguments, std::string_view token = "sesame") {
    return fmt::format(
        "provider \"tasks\" {{\n endpoint = \"{}\"\n token = \"{}\"\n}}\n"
        "resource \"tasks_task\" \"t\" {{\n title = \"Sow\"\n {}\n}}\n",
        url, token, arguments);
  };
  sdk::Harness test(options("tasks"));
  EXPECT_TRUE(contains(test.apply_failing(task("", "wrong")), "status 401"));
  test.apply(task(""));
  EXPECT_EQ(test.state("tasks_task.t").json(),
            R"({"done":false,"id":1,"labels":null,"priority":3,"queue":"inbox","revision":1,)"
            R"("timeouts":null,"title":"Sow"})");
  test.import("tasks_task.t", "1");
  test.apply(task("priority = 1\n labels = [\"b\", \"a\"]"));
  test.apply(task(""));
  EXPECT_TRUE(test.state("tasks_task.t")["priority"] == 3);
  EXPECT_EQ(test.plan(task("queue = \"garden\"")), (Changes{{"tasks_task.t", "replace"}}));
  test.destroy();
  EXPECT_TRUE(test.state("tasks_task.t").is_null());
}

std::string nested_thing(int port) {
  return fmt::format(R"(
    resource "sampler_stone" "s" {{ colour = "c{0}" }}
    resource "sampler_thing" "t" {{
      name   = "ab"
      ratio  = 1 / 3
      words  = ["a", sampler_stone.s.serial]
      limits = {{ a = 1, b = null }}
      extra  = {{ a = [{0}, "b"], c = sampler_stone.s.serial }}
      login  = {{ user = "u" }}
      routes = {{ a = {{ port = {0} }} }}
      rule {{ port = {0} }}
      port {{ port = 1 }}
      port {{
        port = {0}
        host = sampler_stone.s.serial
      }}
      timeouts {{ update = "1m" }}
    }}
  )",
                     port);
}

TEST_P(SdkWithEngine, NestedValuesSurviveAnUpdate) {
  sdk::Harness test(options("sampler"));
  test.apply(nested_thing(80));
  test.apply(nested_thing(81));
  EXPECT_TRUE(test.state("sampler_thing.t")["rule"][0]["handle"] == "h81");
}

TEST_P(SdkWithEngine, AnUndeclaredServerDefaultTaintsNothingButFailsTheTest) {
  sdk::Harness test(options("sampler"));
  const std::string config = R"(resource "sampler_thing" "t" { act = "supply" })";
  EXPECT_THROW(test.apply(config), sdk::StepFailed);
  EXPECT_EQ(test.plan(config), Changes{});
}

TEST_P(SdkWithEngine, AnExceptionKeepsTheId) {
  sdk::Harness test(options("sampler"));
  const std::string config = R"(resource "sampler_thing" "t" { act = "fail" })";
  EXPECT_TRUE(contains(test.apply_failing(config), "out of luck"));
  EXPECT_TRUE(test.state("sampler_thing.t")["id"] == "eu-1");
  EXPECT_EQ(test.plan(config), (Changes{{"sampler_thing.t", "replace"}}));
}

TEST_P(SdkWithEngine, EphemeralValuesAndFunctionsWork) {
  sdk::Harness test(options("sampler"));
  if (GetParam().starts_with("terraform")) {
    EXPECT_TRUE(contains(test.apply_failing(R"(resource "sampler_thing" "t" { token = "t" })"),
                         "Write-only attributes are not supported"));
    return;
  }
  test.apply(R"(
    ephemeral "sampler_ticket" "e" { name = "a" }
    data "sampler_greeting" "g" {}
    resource "sampler_thing" "t" { token = ephemeral.sampler_ticket.e.code }
    output "all" {
      value = [sampler_thing.t.echo, data.sampler_greeting.g.text,
               provider::sampler::sum(null, 1, 2), provider::sampler::guest().user]
    }
  )");
  EXPECT_EQ(test.output("all").json(), R"(["6","Hello, world in eu",3,"guest"])");
}

TEST(SdkHarness, FailsAStepThatDoesNotHold) {
  sdk::Harness test(
      {.provider = SDK_PROGRAMS "/terraform-provider-sampler", .engine = SDK_PROGRAMS "/loam"});
  EXPECT_THROW(test.apply(R"(resource "sampler_thing" "t" { act = "vanish" })"), sdk::StepFailed);
  EXPECT_THROW(test.apply_failing(""), sdk::StepFailed);
  EXPECT_THROW(test.import("sampler_thing.t", "eu-1"), sdk::StepFailed);
  test.apply(R"(resource "sampler_thing" "t" {})");
  EXPECT_THROW(test.import("sampler_thing.t", "eu-1"), sdk::StepFailed);
  test.import("sampler_thing.t", "eu-1", {"echo", "zone"});
  EXPECT_TRUE(test.state("sampler_thing.t")["zone"] == "north");
}

}  // namespace
}  // namespace loam::test

#include "codegen/settings.h"

#include <gtest/gtest.h>

#include <system_error>

#include "base/file.h"
#include "codegen/sdk/manifest.h"
#include "codegen/sdk/operations.h"
#include "support/support.h"

namespace loam::codegen {
namespace {

constexpr const char* version_1 = CODEGEN_FIXTURES "/version-1";

TEST(Settings, ReadsVersion1) {
  Diagnostics diagnostics;
  const std::optional<Settings> settings = load_settings(version_1, diagnostics);
  ASSERT_TRUE(settings);
  EXPECT_EQ(settings->command.size(), 3U);
  ASSERT_EQ(settings->sdks.size(), 1U);
  const SdkSettings& sdk = settings->sdks.front();
  EXPECT_EQ(sdk.language, "go");
  EXPECT_EQ(sdk.only, std::vector<std::string>{"test_*"});
  EXPECT_EQ(sdk.modules, (std::vector<ModuleSource>{{"network", "acme/network/aws", "2.1.0"}}));
}

TEST(Settings, RefusesWhatItDoesNotKnow) {
  struct Row {
    const char* text;
    const char* code;
    const char* named;
  };
  for (const Row& row : std::vector<Row>{
           {"version = 2\nnovelty {}", "loam-settings-version", "version 1"},
           {"novelty {}", "unsupported-block", "novelty"},
           {"sdk \"go\" { novelty = 1 }", "unsupported-argument", "novelty"},
           {"sdk \"rust\" {}", "unknown-sdk-language", "rust"},
           {"program { command = \"go run .\" }", "invalid-loam-setting", "list"},
           {"program { command = [] }", "invalid-loam-setting", "list"},
           {"program { command = [null] }", "invalid-loam-setting", "list"},
           {"program { command = [\"a\"] }\nprogram {}", "invalid-loam-setting", "one program"},
           {"sdk \"go\" { directory = 1 }", "invalid-loam-setting", "string"},
           {"sdk \"go\" { directory = \"..\" }", "invalid-loam-setting", "root module"},
           {"sdk \"go\" {}\nsdk \"go\" { directory = \"sdk/a\" }", "invalid-loam-setting",
            "already"},
           {"sdk \"go\" {\nmodule \"a/b\" { source = \"./a\" }\n}", "invalid-loam-setting",
            "a/b"}}) {
    const test::TemporaryDirectory folder;
    folder.write("loam.hcl", row.text);
    Diagnostics diagnostics;
    EXPECT_FALSE(load_settings(folder.path(), diagnostics)) << row.text;
    ASSERT_EQ(test::codes(diagnostics), test::Codes{row.code}) << row.text;
    EXPECT_NE(diagnostics.begin()->detail.find(row.named), std::string::npos) << row.text;
  }
}

TEST(Manifest, ReadsAndWritesVersion1) {
  Diagnostics diagnostics;
  const std::optional<Manifest> manifest = load_manifest(version_1, "sdk", diagnostics);
  ASSERT_TRUE(manifest);
  EXPECT_EQ(manifest->files.at("fn/fn.go"), file_digest(""));
  EXPECT_EQ(manifest_text(*manifest), read_file(std::string(version_1) + "/sdk/loam-sdk.json"));
}

TEST(Manifest, BelongsOnlyToItsOwnRootModule) {
  const test::TemporaryDirectory folder;
  folder.write("gen/go/loam-sdk.json", manifest_text({.language = "go", .root = "../.."}));
  folder.write("other/sdk/loam-sdk.json", manifest_text({.language = "go", .root = ".."}));
  Diagnostics diagnostics;
  EXPECT_EQ(sdk_directories(folder.path(), diagnostics), std::vector<std::string>{"gen/go"});
}

TEST(Generating, WritesNothingAfterAnInterruptOrAFailedWrite) {
  const test::TemporaryDirectory folder;
  Cancellation cancellation;
  project::Project project({.directory = folder.path(), .start_directory = folder.path()},
                           cancellation);
  Diagnostics diagnostics;
  folder.write("file", "");
  EXPECT_THROW(
      static_cast<void>(generate_sdks(project, {{"go", "a/b"}, {"go", "file/c"}}, diagnostics)),
      std::system_error);
  cancellation.request();
  EXPECT_FALSE(generate_sdks(project, {{"go", "a/b"}}, diagnostics));
  EXPECT_EQ(test::codes(diagnostics), test::Codes{"sdk-interrupted"});
  EXPECT_FALSE(folder.exists("a"));
}

}  // namespace
}  // namespace loam::codegen

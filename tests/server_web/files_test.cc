#include <gtest/gtest.h>
#include <unistd.h>

#include <string>
#include <vector>

#include "base/file.h"
#include "base/links.h"
#include "base/strings.h"
#include "net/archive.h"
#include "server/client/ignore_rules.h"
#include "server/client/pack.h"
#include "server/client/setting_files.h"
#include "support/support.h"

namespace loam::server::client {
namespace {

TEST(IgnoreRules, MatchAsGitDoes) {
  struct Case {
    const char* rules;
    std::string_view path;  // A folder's ends with a slash.
    bool ignored;
  };
  for (const auto& [lines, path, ignored] : std::vector<Case>{
           {"*.md", "a/b/c.md", true},
           {"*.md\n!keep.md", "a/keep.md", false},
           {"!keep.md\n*.md", "keep.md", true},
           {"/top", "top", true},
           {"/top", "a/top", false},
           {"a/b", "x/a/b", false},
           {"a/*", "a/b/c", false},
           {"out/", "a/out/", true},
           {"out/", "a/out", false},
           {"**/b/c", "b/c", true},
           {"a/**/c", "a/c", true},
           {"a/**/c", "a/c/b/c", true},
           {"a/**", "a/b/c", true},
           {"a/**", "a/", false},
           {"f[0-9]?", "f1x", true},
           {"# note", "# note", false},
           {"\\#note", "#note", true},
           {"a  \r", "a", true},
           {"*", ".hidden", true},
       }) {
    IgnoreRules rules;
    for (const std::string_view line : split(lines, '\n')) rules.add_line(line);
    const bool is_folder = path.ends_with('/');
    EXPECT_EQ(rules.ignores(path.substr(0, path.size() - (is_folder ? 1 : 0)), is_folder), ignored)
        << lines << " on " << path;
  }
}

class PackFolder : public testing::Test {
 protected:
  PackedFolder pack() { return pack_folder(folder.path("in"), "", diagnostics); }

  void unpack(const PackedFolder& packed) const {
    folder.write("upload", packed.archive);
    create_directories(folder.path("out"));
    net::unpack_archive(folder.path("upload"), folder.path("out"),
                        {.format = net::ArchiveFormat::tar, .allow_links = true});
  }

  void link(const char* target, std::string_view name) const {
    ASSERT_EQ(::symlink(target, folder.path(name).c_str()), 0);
  }

  test::TemporaryDirectory folder;
  Diagnostics diagnostics;
};

TEST_F(PackFolder, LeavesOutWorkingFilesWhateverTheRulesSay) {
  const std::vector<std::string> never{".git/config",
                                       "m/.git",
                                       "m/.terraform/x",
                                       ".loam/journal",
                                       "m/terraform.tfstate",
                                       "terraform.tfstate.backup",
                                       "terraform.tfstate.d/w/terraform.tfstate",
                                       ".terragrunt-cache/x",
                                       "notes.md",
                                       "build/x"};
  for (const std::string& name : never) folder.write("in/" + name, "hush");
  folder.write("in/.gcloudignore", "!*\n*.md\n#!include:.gitignore\n");
  folder.write("in/.gitignore", "build/\n");
  folder.write("in/.terraform.lock.hcl", "lock");
  const PackedFolder packed = pack();
  unpack(packed);
  for (const std::string& name : never) EXPECT_FALSE(folder.exists("out/" + name)) << name;
  EXPECT_EQ(folder.read("out/.terraform.lock.hcl"), "lock");
  EXPECT_EQ(packed.file_count, 3U);
  EXPECT_EQ(packed.skipped_states, std::vector<std::string>{"m/terraform.tfstate"});
}

TEST_F(PackFolder, KeepsProgramsLinksAndOddNames) {
  const std::string odd = "größe/" + std::string(200, 'x');
  folder.write("in/" + odd, "text");
  folder.write("in/run", "", 0700);
  link("run", "in/alias");
  unpack(pack());
  EXPECT_TRUE(diagnostics.empty());
  EXPECT_EQ(folder.read("out/" + odd), "text");
  EXPECT_EQ(::access(folder.path("out/run").c_str(), X_OK), 0);
  EXPECT_EQ(link_target(folder.path("out/alias")), "run");
  EXPECT_EQ(pack().archive, pack().archive);
}

TEST_F(PackFolder, RefusesLinksOutAndHugeFolders) {
  folder.write("in/huge", "");
  ASSERT_EQ(::truncate(folder.path("in/huge").c_str(), off_t{1} << 30), 0);
  link("../secret", "in/away");
  pack();
  EXPECT_EQ(test::codes(diagnostics), (test::Codes{"upload-link-outside", "upload-too-large"}));
}

TEST(SettingFiles, GiveInputsOfAnyType) {
  const test::TemporaryDirectory folder;
  folder.write("a.tfvars", "n = 12345678901234567890\nm = { k = [true, null, \"x\"] }\n");
  folder.write("b.tfvars.json", R"({"s": "${kept}"})");
  Diagnostics diagnostics;
  auto inputs = read_inputs_file(folder.path("a.tfvars"), diagnostics);
  inputs.merge(read_inputs_file(folder.path("b.tfvars.json"), diagnostics));
  EXPECT_TRUE(diagnostics.empty());
  EXPECT_EQ(inputs["n"].input_value.text, "12345678901234567890");
  EXPECT_EQ(inputs["m"].input_value.text, R"({"k":[true,null,"x"]})");
  EXPECT_EQ(inputs["s"].input_value.text, R"("${kept}")");
}

TEST(SettingFiles, GiveAnEnvironment) {
  const test::TemporaryDirectory folder;
  folder.write("env", "# note\n\nA=1=2\r\nexport B=\"x $y\"\nC=\n");
  Diagnostics diagnostics;
  EXPECT_EQ(read_environment_file(folder.path("env"), diagnostics),
            (TextMap{{"A", "1=2"}, {"B", "x $y"}, {"C", ""}}));
}

TEST(SettingFiles, NameABadLineWithoutShowingIt) {
  const test::TemporaryDirectory folder;
  for (const char* text : {"a=1\nb=\"hush\n", "a=1\nhush\n"}) {
    folder.write("file", text);
    Diagnostics diagnostics;
    static_cast<void>(read_inputs_file(folder.path("file"), diagnostics));
    static_cast<void>(read_environment_file(folder.path("file"), diagnostics));
    EXPECT_EQ(test::codes(diagnostics).front(), "invalid-inputs-file");
    EXPECT_EQ(test::codes(diagnostics).back(), "invalid-environment-file");
    EXPECT_NE(diagnostics.begin()->detail.find("line 2"), std::string::npos);
    for (const Diagnostic& problem : diagnostics) {
      EXPECT_EQ(problem.detail.find("hush"), std::string::npos);
      EXPECT_FALSE(problem.source);
    }
  }
}

}  // namespace
}  // namespace loam::server::client

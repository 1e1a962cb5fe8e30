#include "lockfile/lockfile.h"

#include <gtest/gtest.h>

#include "base/strings.h"
#include "support/support.h"

namespace loam::lockfile {
namespace {

constexpr std::string_view sample = R"(# This file is maintained automatically by "tofu init".
# Manual edits may be lost in future updates.

provider "a.test/acme/cloud" {
  version     = "1.2.3-rc1"
  constraints = ">= 1.0.0, 1.2.3-rc1"
  hashes = [
    "h1:one",
    "h9:from the future",
    "zh:00ff",
  ]
}

provider "b.test/acme/bare" {
  version = "0.1.0"
}
)";

TEST(LockFile, IsWrittenAsItWasRead) {
  const test::TemporaryDirectory folder;
  Diagnostics diagnostics;
  EXPECT_TRUE(load(folder.path(), diagnostics).empty());
  folder.write(file_name, "\xEF\xBB\xBF" + std::string(sample));
  save(folder.path(), load(folder.path(), diagnostics));
  EXPECT_TRUE(diagnostics.empty());
  EXPECT_EQ(folder.read(file_name), sample);
}

TEST(LockFile, ConstraintsAreNoPartOfTheSelection) {
  Diagnostics diagnostics;
  const Locks locks = parse(test::source(std::string(sample)), diagnostics);
  Locks other = locks;
  other.begin()->second.constraints.clear();
  EXPECT_TRUE(same_selections(locks, other));
  other.begin()->second.hashes.insert("h1:two");
  EXPECT_FALSE(same_selections(locks, other));
}

TEST(LockFile, TakesPrereleasesInOpenTofusOrder) {
  Diagnostics diagnostics;
  const std::string text = replace_all(sample, ">= 1.0.0, 1.2.3-rc1", "1.2.3-rc1, != 1.2.3-rc.2");
  EXPECT_EQ(to_text(parse(test::source(text), diagnostics)), text);
  EXPECT_TRUE(diagnostics.empty());
}

TEST(LockFile, RefusesMalformedEntries) {
  const std::string block = "provider \"a.test/b/c\" {\nversion = \"1.0.0\"\n";
  const std::string texts[] = {
      "provider \"b/c\" { version = \"1.0.0\" }",
      "provider \"terraform.io/builtin/terraform\" { version = \"1.0.0\" }",
      "provider \"a.test/b/c\" { version = \"1.0\" }",
      "provider \"a.test/b/c\" { version = 1 }",
      block + "constraints = \"newest\"\n}",
      block + "constraints = \">= 1.0\"\n}",
      block + "constraints = \"< 2.0.0, >= 1.0.0\"\n}",
      block + "constraints = null\n}",
      block + "constraints = 1\n}",
      replace_all(sample, "\n", "\r"),
      block + "hashes = []\n}",
      block + "hashes = [\"abc\"]\n}",
      block + "}\n" + block + "}"};
  for (const std::string& text : texts) {
    Diagnostics diagnostics;
    std::ignore = parse(test::source(text), diagnostics);
    EXPECT_EQ(test::codes(diagnostics), test::Codes{"invalid-lock-file"}) << text;
  }
}

}  // namespace
}  // namespace loam::lockfile

#include "upgrade/providers/constraints.h"

#include <gtest/gtest.h>

#include <string>
#include <vector>

namespace loam::upgrade {
namespace {

TEST(UpgradeConstraints, ChangeOnlyTheTermsInTheWay) {
  struct Case {
    std::string before;
    std::string target;
    std::string moved;
    std::string widened;
  };
  const std::vector<Case> cases{
      {">= 2.0", "3.1.4", ">= 2.0", ">= 2.0"},
      {"~> 2.2", "2.5.3", "~> 2.2", "~> 2.2"},
      {"2.2.1", "2.5.3", "2.5.3", ">= 2.2.1, <= 2.5.3"},
      {"=2.2.1", "2.5.3", "=2.5.3", ">= 2.2.1, <= 2.5.3"},
      {"~> 2.2.0", "2.5.3", "~> 2.5.3", ">= 2.2.0, < 2.6.0"},
      {"~>2.2", "3.1.4", "~>3.1", ">= 2.2, < 4.0.0"},
      {"~> 2", "3.1.4", "~> 3", ">= 2, < 4.0.0"},
      {"!= 2.3.0,  ~> 2.2.0 ", "2.5.3", "!= 2.3.0,  ~> 2.5.3 ", "!= 2.3.0, >= 2.2.0, < 2.6.0 "},
      {">= 2.0, < 3.0", "3.1.4", ">= 2.0, < 4.0", ">= 2.0, < 4.0"},
      {"< 2.3.0", "2.5.3", "< 2.6.0", "< 2.6.0"},
      {"<= 2.3", "2.5.3", "<= 2.5.3", "<= 2.5.3"},
      {"2.0.0-rc1", "2.0.0", "2.0.0", ">= 2.0.0-rc1, <= 2.0.0"},
  };
  for (const auto& [before, release, moved, widened] : cases) {
    const Version target = *Version::parse(release);
    EXPECT_TRUE(firm_part(before, true).allows(target)) << before;
    EXPECT_EQ(admitting(before, target, Rewrite::move), moved);
    EXPECT_EQ(admitting(before, target, Rewrite::widen), widened);
    EXPECT_TRUE(VersionConstraints::parse(moved)->allows(target)) << moved;
    EXPECT_TRUE(VersionConstraints::parse(widened)->allows(target)) << widened;
  }
}

TEST(UpgradeConstraints, KeepFloorsAndExclusions) {
  const Version release = *Version::parse("2.5.3");
  for (const char* firm : {"!= 2.5.3", "> 2.5.3", "~> 3.0", "2.6.0"}) {
    EXPECT_FALSE(firm_part(firm, true).allows(release)) << firm;
  }
  EXPECT_FALSE(firm_part("< 2.5", false).allows(release));
  EXPECT_TRUE(firm_part("~> 2.2.0", false).allows(release));
}

}  // namespace
}  // namespace loam::upgrade

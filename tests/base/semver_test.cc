#include "base/semver.h"

#include <gtest/gtest.h>

namespace loam {
namespace {

TEST(Version, OrdersAsSemanticVersioningSays) {
  const char* const ascending[] = {
      "0.9.9",     "1.0.0-2", "1.0.0-alpha", "1.0.0-alpha.2", "1.0.0-alpha.11", "1.0.0-alpha.x",
      "1.0.0-rc1", "1.0.0",   "1.0.0+build", "1.2.0",         "1.10.0"};
  for (std::size_t i = 1; i < std::size(ascending); ++i) {
    EXPECT_TRUE(*Version::parse(ascending[i - 1]) < *Version::parse(ascending[i])) << ascending[i];
    EXPECT_EQ(Version::parse(ascending[i])->text(), ascending[i]);
  }
}

TEST(VersionConstraints, RefuseWhatIsNoCondition) {
  for (const char* text : {"x", "1.2.3.4", "1.", ">= 1,", "1 2", "=> 1", "v1.0", "1.0-", "1.*",
                           "99999999999999999999"}) {
    EXPECT_FALSE(VersionConstraints::parse(text)) << text;
  }
}

TEST(VersionConstraints, AllowTheRightReleases) {
  struct Row {
    const char* constraint;
    const char* allowed;
    const char* refused;
  };
  const Row rows[] = {{"", "1.0.0", "1.0.0-beta"},
                      {"1.2", "1.2.0", "1.2.1"},
                      {"~> 1", "1.9.0", "2.0.0"},
                      {"~> 1.2", "1.9.0", "2.0.0"},
                      {"~> 1.2.3", "1.2.9", "1.3.0"},
                      {"~> 1.2.3", "1.2.3", "1.2.2"},
                      {"> 1, <= 2", "2.0.0", "1.0.0"},
                      {">= 1, < 2", "1.0.0", "2.0.0"},
                      {"!= 1.1", "1.1.1", "1.1.0"},
                      {">= 1.0.0-beta", "1.0.0", "1.0.0-beta"},
                      {"= 1.0.0-beta", "1.0.0-beta", "1.0.0"}};
  for (const Row& row : rows) {
    const auto constraints = VersionConstraints::parse(row.constraint);
    EXPECT_TRUE(constraints->allows(*Version::parse(row.allowed))) << row.constraint;
    EXPECT_FALSE(constraints->allows(*Version::parse(row.refused))) << row.constraint;
  }
  EXPECT_TRUE(VersionConstraints::parse("~> v1", VersionConstraints::Dialect::engine)
                  ->allows(*Version::parse("2.0.0")));
}

TEST(VersionConstraints, HaveOneNormalForm) {
  EXPECT_EQ(VersionConstraints::parse("<3,!=2.5.3, ~>2.2,~>2.2.0,>2,=2.2.1,>=2.2.1,<3.0")->text(),
            "> 2.0.0, ~> 2.2.0, ~> 2.2, >= 2.2.1, 2.2.1, != 2.5.3, < 3.0.0");
}

}  // namespace
}  // namespace loam

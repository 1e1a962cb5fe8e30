#include "server/forge/comment.h"

#include <fmt/core.h>

#include "base/strings.h"
#include "server/forge/errands.h"
#include "server/forge/markdown.h"
#include "server_forge/installation.h"

namespace loam::server::forge {
namespace {

using test::holds;

std::string plan_with(int diffs) {
  std::string plan = "### Plan: some to add\n\n#### Create\n";
  for (int i = 0; i < diffs; ++i) {
    plan += fmt::format(
        "\n<details><summary><code>a[{}]</code></summary>\n\n```diff\n+ {}\n```\n\n</details>\n\n",
        i, std::string(500, 'x'));
  }
  return plan;
}

std::size_t count_of(const std::string& text, std::string_view part) {
  return (text.size() - replace_all(text, part, "").size()) / part.size();
}

TEST(Comment, ShortensAPlanByItsDiffsAndThenByItsLines) {
  const std::string plan = plan_with(3);
  EXPECT_EQ(shortened_plan(plan, plan.size()), plan);
  const std::string shorter = shortened_plan(plan, 1000);
  EXPECT_TRUE(holds(shorter, "<summary><code>a[0]</code>"));
  EXPECT_TRUE(holds(shorter, "- <code>a[2]</code>\n"));
  EXPECT_TRUE(holds(shorter, "Shortened to fit"));
  for (std::size_t limit = 0; limit < plan.size(); ++limit) {
    const std::string cut = shortened_plan(plan, limit);
    ASSERT_LE(cut.size(), limit);
    ASSERT_EQ(count_of(cut, "```diff"), count_of(cut, "```\n\n</details>"));
  }
}

TEST(Comment, CutsQuotedTextBetweenCharacters) {
  const std::string text = "/ééééé```éééééééééééééé";
  EXPECT_EQ(quoted_block(text, 1000), "````text\n " + text + "\n````\n\n");
  EXPECT_EQ(quoted_block(text, 35), "````text\n /éé\n[cut short]\n````\n\n");
  for (std::size_t limit = 0; limit < 70; ++limit)
    ASSERT_LE(quoted_block(text, limit).size(), limit);
}

TEST(Comment, SharesItsRoomAmongAnyNumberOfDeployments) {
  for (const int count : {1, 3, 40, 300}) {
    std::vector<Standing> standings;
    standings.reserve(static_cast<std::size_t>(count));
    for (int i = 0; i < count; ++i) {
      standings.push_back({.deployment = fmt::format("projects/p/locations/l/deployments/d{}", i),
                           .kind = Standing::Kind::good,
                           .record = "projects/p/locations/l/previews/pr-1-0123456789abcdef",
                           .headline = "Planned",
                           .quoted = std::string(i == 0 ? 100'000 : 0, 'q'),
                           .plan = plan_with(i == 1 ? 1 : 100)});
    }
    const std::string text = comment_text({}, standings, "https://loam.example", 65'536);
    EXPECT_LE(text.size(), 65'536U);
    EXPECT_EQ(count_of(text, "<details>"), count_of(text, "</details>"));
    if (count == 300) {
      EXPECT_TRUE(holds(text, " more |"));
    } else {
      EXPECT_EQ(count_of(text, "### Plan"), static_cast<std::size_t>(count));
      EXPECT_GT(text.size(), 55'000U);
    }
  }
}

TEST(Comment, IsACommandOnlyByItsFirstLine) {
  EXPECT_EQ(parse_command("  /loam   approve ABC \r\nmore")->commit, "abc");
  EXPECT_EQ(parse_command("/loam plan")->verb, Command::Verb::plan);
  for (const char* text : {"", "/loam", "/loam approve", "/loam apply", "> /loam plan",
                           "a\n/loam plan", "/loam plan b"}) {
    EXPECT_FALSE(parse_command(text)) << text;
  }
}

TEST(GitHub, HasItsApiAtAnAddressThatDependsOnTheEdition) {
  EXPECT_EQ(github_api_url("https://github.com"), "https://api.github.com");
  EXPECT_EQ(github_api_url("https://acme.ghe.com"), "https://api.acme.ghe.com");
  EXPECT_EQ(github_api_url("https://git.example:8443"), "https://git.example:8443/api/v3");
}

}  // namespace
}  // namespace loam::server::forge

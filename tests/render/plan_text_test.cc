#include <gtest/gtest.h>

#include <numeric>

#include "render/diff/align.h"
#include "render/plan.h"
#include "samples.h"

namespace loam::render {
namespace {

using plan::Action;

/// The lines inside the braces of a lone change, after a line end.
std::string body_of(const plan::Change& change, const Options& options = {}) {
  const std::string text = plan_text(plan_of({change}), options);
  const std::size_t begin = text.find("\" {\n") + 3;
  return text.substr(begin, text.rfind("\n    }\n") - begin);
}

struct Update {
  const char* before;
  const char* after;
  const char* body;
};

constexpr Update collection_updates[] = {
    {R"({id = "1", text = "same", list = ["a", "b", "c", "d", "e"]})",
     R"({id = "1", text = "same", list = ["a", "b", "x", "d", "e"]})", R"(
        id   = "1"
      ~ list = [
            # (1 unchanged element hidden)
            "b",
          - "c",
          + "x",
            "d",
            # (1 unchanged element hidden)
        ]
        # (1 unchanged attribute hidden))"},
    {R"({set = ["a", "b"], map = {k = "1", gone = "2"}})",
     R"({set = ["b", "c"], map = {k = unknown}})", R"(
      ~ map = {
          - "gone" = "2" -> null
          ~ "k"    = "1" -> (known after apply)
        }
      ~ set = [
          - "a",
          + "c",
            # (1 unchanged element hidden)
        ])"},
    {R"({any = {a = [1], b = null}})", R"({any = {a = "1", b = unknown}})", R"(
      ~ any = {
          ~ a = [
              - 1,
            ] -> "1"
          + b = (known after apply)
        })"},
    {R"({one = {k = "a", v = null}})", "{one = unknown}", R"(
      ~ one = {
          ~ k = "a" -> (known after apply)
          + v = (known after apply)
        } -> (known after apply))"},
    {R"({text = "", rule = [{k = "a", v = ""}, {k = "b", v = ""}]})",
     R"({rule = [{k = "a", v = null}], zone = {eu = {k = "c", v = null}}})", R"(
      - rule {
          - k = "b" -> null
        }
      + zone "eu" {
          + k = "c"
        }

        # (1 unchanged block hidden))"},
};

constexpr Update string_updates[] = {
    {R"({text = "a\nb\n"})", R"({text = "a\nc\n"})", R"(
      ~ text = <<-EOT
            a
          - b
          + c
        EOT)"},
    {R"({text = "a\r\nb\r\n"})", R"({text = "a\nb\n"})", R"(
      ~ text = <<-EOT # only line ends change: CRLF -> LF
          - a␍
          + a
            b
        EOT)"},
    {R"({text = "{\"a\":1.0,\"b\":2}"})", R"({text = "{\"a\":1,\"b\":2}"})", R"(
      ~ text = jsonencode(
          ~ {
              ~ a = 1.0 -> 1
                # (1 unchanged attribute hidden)
            }
        ))"},
    {R"({text = "[]"})", R"({text = "[ ]"})", R"(
      ~ text = jsonencode([]) # whitespace changes)"},
    {R"({text = "{} a"})", R"({text = "{} b"})", R"(
      ~ text = "{} a" -> "{} b")"},
    {R"({text = "hush"})", "{text = secret}", R"(
      # Warning: this attribute value will be marked as sensitive and will not
      # display in UI output after applying this change. The value is unchanged.
      ~ text = (sensitive value))"},
};

TEST(PlanText, ShowsEachShapeOfValue) {
  for (const std::span<const Update> table :
       {std::span<const Update>(collection_updates), std::span<const Update>(string_updates)}) {
    for (const Update& update : table) {
      EXPECT_EQ(body_of(change_of(Action::update, update.before, update.after)), update.body);
    }
  }
}

TEST(PlanText, MarksWhatForcesReplacement) {
  plan::Change change = change_of(Action::delete_then_create, R"({text = "a", many = []})",
                                  R"({text = "b", many = [{k = "x", v = null}]})");
  change.replace_paths = {{PathStep::attribute("text")}, {PathStep::attribute("many")}};
  EXPECT_EQ(body_of(change), R"(
      ~ many = [
          + { # forces replacement
              + k = "x"
            },
        ]
      ~ text = "a" -> "b" # forces replacement)");
}

TEST(PlanText, HidesSecretsUnlessAsked) {
  const plan::Change copied =
      change_of(Action::update, R"({input = {a = secret}, output = {a = "hush"}})",
                R"({input = {a = "${secret}er"}, output = unknown})", "terraform_data.d");
  EXPECT_LACKS(body_of(copied), "hush");
  EXPECT_LACKS(body_of(copied), "Warning");
  EXPECT_HOLDS(body_of(copied, {.show_sensitive = true}), R"("hush" -> "husher")");
  EXPECT_HOLDS(body_of(change_of(Action::create, "null", "{}", "shop_key.k")),
               "+ token = (write-only attribute)");
}

TEST(PlanText, SaysWhatHappensAndWhy) {
  plan::Plan plan = plan_of({
      change_of(Action::destroy, "{}", "null", R"(shop_box.a["[red]"])"),
      change_of(Action::no_op, "{}", "{}", "shop_box.b"),
      change_of(Action::create_then_delete, "{}", "{}", "shop_box.c"),
      change_of(Action::forget, "{}", "null", "shop_box.d"),
      change_of(Action::no_op, "{}", "{}", "shop_box.quiet"),
      change_of(Action::destroy, "{}", "null", "data.shop_box.quiet"),
  });
  plan.changes[0].reason = plan::Reason::delete_because_each_key;
  plan.changes[1].moved_from = instance_at("shop_box.old");
  plan.changes[2].import_id = "7";
  plan.changes[3].deposed = "0a1b2c3d";
  plan.outputs = {{"pin", Action::create, {}, value_of("1"), true}, {"unchanged"}};
  const std::string text = plan_text(plan, {});
  EXPECT_HOLDS(text,
               "  # shop_box.a[\"[red]\"] will be destroyed\n"
               "  # (because key [\"[red]\"] is not in for_each map)\n");
  EXPECT_HOLDS(text, "  # shop_box.old has moved to shop_box.b\n");
  EXPECT_HOLDS(text,
               "  # (imported from \"7\")\n"
               "  # Warning: this will destroy the imported resource\n+/- resource");
  EXPECT_HOLDS(text,
               "  # shop_box.d (deposed object 0a1b2c3d) will be removed from the Loam state");
  EXPECT_HOLDS(text, "\nChanges to Outputs:\n  + pin       = (sensitive value)\n");
  EXPECT_LACKS(text, "quiet");
  EXPECT_HOLDS(plan_text(plan, {.color = true}),
               "\n\x1b[1mPlan:\x1b[0m 1 to import, 1 to add, 0 to change, 2 to destroy, "
               "1 to forget.\n\x1b[0m");
}

TEST(PlanText, WordsAnEmptyPlanByMode) {
  EXPECT_HOLDS(plan_text({}, {}), "\nNo changes. Your infrastructure matches the configuration.");
  EXPECT_HOLDS(plan_text({.mode = plan::Mode::destroy}, {}), "No objects need to be destroyed.");
  EXPECT_HOLDS(plan_text({.errored = true}, {}), "Planning failed.");
}

TEST(PlanText, ShowsOnlyTheDriftThatMatters) {
  plan::Plan plan = plan_of({change_of(Action::create, "null", "{}", "shop_box.b")});
  plan.drift = {change_of(Action::update, R"({text = "a", any = 1})", R"({text = "b", any = 2})")};
  EXPECT_LACKS(plan_text(plan, {}), "has changed");
  plan.relevant_attributes = {{instance_at("shop_box.a"), {PathStep::attribute("text")}}};
  EXPECT_HOLDS(plan_text(plan, {}), "~ text = \"a\" -> \"b\"\n        # (1 unchanged attribute");
  plan.changes.clear();
  EXPECT_LACKS(plan_text(plan, {}), "has changed");
  plan.mode = plan::Mode::refresh_only;
  EXPECT_HOLDS(plan_text(plan, {}), "~ any  = 1 -> 2");
  EXPECT_LACKS(plan_text(plan, {}), "No changes.");
}

TEST(Align, KeepsTheMiddleOfHugeSequences) {
  constexpr std::size_t size = 100'000;
  Numbered items{.before = std::vector<std::size_t>(size), .kinds = size + 2};
  std::iota(items.before.begin(), items.before.end(), 0);
  items.after = items.before;
  items.after.front() = size;
  items.after.back() = size + 1;
  const std::vector<Match> matches = align(items, [](std::size_t, std::size_t) { return false; });
  ASSERT_EQ(matches.size(), size + 2);
  EXPECT_EQ(matches[0], (Match{0, Match::none}));
  EXPECT_EQ(matches[2], (Match{1, 1}));
}

}  // namespace
}  // namespace loam::render

#include <gtest/gtest.h>

#include "base/limits.h"
#include "base/strings.h"
#include "schema/example.h"
#include "schema/traversal_check.h"

namespace loam::schema {
namespace {

using example::optional;
using example::with_blocks;

/// The value, or the codes if there are any. A semicolon stands for a line end.
std::string decoded(const BlockPtr& block, std::string_view text, std::string name = "main.tf") {
  example::Body body(block, replace_all(text, ";", "\n"), std::move(name));
  const Value value = body.evaluate();
  return body.diagnostics.empty() ? test::show(value) : join(test::codes(body.diagnostics), " ");
}

BlockPtr just_v(Type type = Type::string()) { return make_block({optional("v", type)}); }

TEST(Decoder, ConvertsArgumentsAndFillsInTheRest) {
  EXPECT_EQ(decoded(example::item(), "v = 1"), R"({id:null,v:"1"})");
  EXPECT_EQ(decoded(just_v(), "v = secret[0]"), R"({v:!"s"})");
  EXPECT_EQ(decoded(just_v(), "v = []"), "argument-type");
  const BlockPtr nested = make_block(
      {{.name = "n", .optional = true, .nested = example::item(), .nesting = Nesting::list}});
  EXPECT_EQ(decoded(nested, "n = [{ v = 1 }, {}]"), R"({n:[{id:null,v:"1"},{id:null,v:null}]})");
}

TEST(Decoder, CombinesBlocksByNesting) {
  const char* two = "b { v = 2 }; b { v = 1 }";
  EXPECT_EQ(decoded(with_blocks(Nesting::list, just_v()), two), R"({b:[{v:"2"},{v:"1"}]})");
  EXPECT_EQ(decoded(with_blocks(Nesting::set, just_v()), two), R"({b:[{v:"1"},{v:"2"}]})");
  EXPECT_EQ(decoded(with_blocks(Nesting::map, just_v()), "b k {}"), "{b:{k:{v:null}}}");
  EXPECT_EQ(decoded(with_blocks(Nesting::single, just_v()), ""), "{b:null}");
  EXPECT_EQ(decoded(with_blocks(Nesting::group, just_v()), ""), "{b:{v:null}}");
  const char* mixed = "b { v = 1 }; b { v = [] }";
  EXPECT_EQ(decoded(with_blocks(Nesting::list, just_v({})), mixed), "{b:[{v:1},{v:[]}]}");
  EXPECT_EQ(decoded(with_blocks(Nesting::set, just_v({})), mixed), "blocks-differ-in-type");
}

TEST(Decoder, CountsBlocks) {
  const BlockPtr one = with_blocks(Nesting::list, just_v(), 1, 1);
  EXPECT_EQ(decoded(one, ""), "too-few-blocks");
  EXPECT_EQ(decoded(one, "b {}; b {}"), "too-many-blocks");
  EXPECT_EQ(decoded(one, "dynamic b {; for_each = []; content {}; }"), "too-few-blocks");
  EXPECT_EQ(decoded(one, "b {}; dynamic b {; for_each = unknown; content {}; }"), "{b:?}");
  EXPECT_EQ(decoded(with_blocks(Nesting::single), "b {}; b {}"), "too-many-blocks");
  EXPECT_EQ(decoded(with_blocks(Nesting::map), "b k {}; b k {}"), "duplicate-block-label");
}

TEST(Decoder, RepeatsDynamicBlocks) {
  const std::pair<std::string, const char*> cases[] = {
      {"for_each = [7, 8]; content { v = b.key + b.value }", R"({b:[{v:"7"},{v:"9"}]})"},
      {"for_each = { k = 1 }; iterator = i; content { v = i.key }", R"({b:[{v:"k"}]})"},
      {"for_each = secret; content { v = 1 }", R"({b:[{v:!"1"}]})"},
      {"for_each = []; content { unchecked = 1 }", "{b:[]}"},
      {"for_each = null; content {}", "dynamic-for-each"},
      {"for_each = 1; content {}", "dynamic-for-each"},
      {"for_each = []", "dynamic-content"},
      {"for_each = []; content {}; content {}", "dynamic-content"},
      {"for_each = []; iterator = a.b; content {}", "dynamic-iterator"},
  };
  for (const auto& [text, outcome] : cases) {
    EXPECT_EQ(decoded(with_blocks(Nesting::list, just_v()), "dynamic b {;" + text + ";}"), outcome);
  }
  EXPECT_EQ(decoded(with_blocks(Nesting::list), "dynamic c {}"), "dynamic-block-type");
  EXPECT_EQ(decoded(with_blocks(Nesting::single),
                    "dynamic b {; for_each = unknown; content { v = 1 }; }"),
            "{b:{id:null,v:?}}");
  EXPECT_EQ(decoded(with_blocks(Nesting::list, just_v()),
                    R"({"dynamic": {"b": {"for_each": [1], "content": {"v": "${b.value}"}}}})",
                    "main.tf.json"),
            R"({b:[{v:"1"}]})");
}

TEST(Decoder, LabelsDynamicBlocks) {
  const auto labelled = [](const std::string& labels) {
    return decoded(with_blocks(Nesting::map, just_v()),
                   "dynamic b {; for_each = [5]; content {}; labels = " + labels + ";}");
  };
  EXPECT_EQ(labelled("[b.value]"), "{b:{5:{v:null}}}");
  EXPECT_EQ(labelled("[]"), "dynamic-label-count");
  EXPECT_EQ(labelled("[unknown]"), "dynamic-label");
  EXPECT_EQ(labelled("[secret[0]]"), "dynamic-label");
}

TEST(Decoder, LimitsGeneratedBlocks) {
  example::Body body(with_blocks(Nesting::list), "dynamic b {\nfor_each = extra\ncontent {}\n}");
  body.evaluate(Value::list({}, std::vector<Value>(limits::instances + 1)));
  EXPECT_EQ(test::codes(body.diagnostics), test::Codes{"too-many-dynamic-blocks"});
}

TEST(Decoder, HidesIteratorsFromUses) {
  example::Body body(with_blocks(Nesting::list, with_blocks(Nesting::list, just_v())), R"(
    dynamic "b" {
      for_each = extra
      iterator = outer
      content {
        dynamic "b" {
          for_each = outer.value
          content { v = "${outer.key}${b.value}${secret[0]}" }
        }
      }
    })");
  EXPECT_EQ(test::show(body.evaluate(test::from_json(R"({"k":[1]})"))),
            R"({b:[{b:[{v:!"k1s"}]}]})");
  std::vector<std::string> used;
  for (const hcl::Traversal* use : body.decoder.uses().traversals) used.push_back(use->text());
  EXPECT_EQ(used, (std::vector<std::string>{"extra", "secret[0]"}));
}

TEST(Decoder, TakesBlocksForOldListsOfObjects) {
  const BlockPtr block = make_block({optional("a", Type::list(just_v()->type))});
  EXPECT_EQ(decoded(block, "a {}; a { v = 1 }"), R"({a:[{v:null},{v:"1"}]})");
  EXPECT_EQ(decoded(block, "a = []"), "{a:[]}");
  EXPECT_EQ(decoded(block, "dynamic a {; for_each = []; content {}; }"), "{a:null}");
}

TEST(Decoder, LocatesParts) {
  const example::Body body(with_blocks(Nesting::list, just_v({})),
                           "b {}\nb {\n  v = { k = 12 }\n}\n");
  Path path = {PathStep::attribute("b"), PathStep::index(Value::integer(1))};
  EXPECT_EQ(body.decoder.locate(path).place(), "main.tf:2");
  path.push_back(PathStep::attribute("v"));
  EXPECT_EQ(body.decoder.locate(path).text(), "{ k = 12 }");
  path.push_back(PathStep::index(Value::string("k")));
  EXPECT_EQ(body.decoder.locate(path).text(), "12");
  EXPECT_EQ(body.decoder.locate({}), body.file.body->missing_item_range());
}

TEST(TraversalCheck, FollowsTheSchema) {
  Attribute old = optional("old");
  old.documentation.deprecated = true;
  const BlockPtr block = make_block(
      {old}, {{"list", Nesting::list, example::item()}, {"set", Nesting::set, example::item()}});
  const std::pair<const char*, test::Codes> cases[] = {
      {"r.list[0].id", {}},
      {"r.set", {}},
      {"r.old", {"deprecated-attribute"}},
      {"r.list[0].di", {"attribute-not-in-schema"}},
      {"r.list.id", {"block-list-not-indexed"}},
      {"r.set[0]", {"block-set-indexed"}},
      {"r[\"old\"]", {"block-indexed"}},
  };
  for (const auto& [text, codes] : cases) {
    Diagnostics diagnostics;
    const SourcePtr source = test::source(text);
    const auto traversal = hcl::parse_traversal(source, diagnostics);
    check_traversal(*block, std::span(traversal->steps).subspan(1), diagnostics);
    EXPECT_EQ(test::codes(diagnostics), codes) << text;
  }
}

}  // namespace
}  // namespace loam::schema

#include <gtest/gtest.h>

#include <stdexcept>

#include "base/limits.h"
#include "base/thread.h"
#include "support/values.h"
#include "value/compare.h"
#include "value/convert.h"

namespace loam {
namespace {

using test::from_json;
using test::show;
using test::type_named;

Value secret(const Value& value) { return value.marked(Marks::sensitive); }
Value some_string() { return Value::unknown(Type::string()); }

TEST(Type, IsInternedAcrossThreads) {
  std::vector<Type> made(2000);
  parallel_for(made.size(), [&](std::size_t i) {
    made[i] = Type::object({{"z", Type::string()}, {std::to_string(i / 2), Type::number()}});
  });
  for (std::size_t i = 0; i < made.size(); i += 2) ASSERT_EQ(made[i], made[i + 1]);
  EXPECT_NE(made[0], made[2]);
  EXPECT_EQ(made[0].attributes()[1].name, "z");
}

TEST(Type, OptionalsNeverReachValues) {
  const Type optional = Type::list(Type::object({{"a", Type::string(), true}}));
  EXPECT_EQ(type_to_json(optional), R"(["list",["object",{"a":"string"},["a"]]])");
  EXPECT_EQ(Value::null(optional).type(), type_named(R"(["list",["object",{"a":"string"}]])"));
  EXPECT_EQ(optional.friendly_name(), "list of object");
}

TEST(Value, NestingIsBoundedAndSurvivesAStateFile) {
  Value value = Value::integer(1);
  const auto deepen = [&] {
    for (;;) value = Value::tuple({value});
  };
  EXPECT_THROW(deepen(), std::length_error);
  const std::string json = value_to_json(value, Type::dynamic());
  EXPECT_GT(json.size(), 10 * limits::nesting);
  EXPECT_TRUE(*value_from_json(json, Type::dynamic()) == value);
}

TEST(Value, ReadingNeverFails) {
  for (const Value& value : {Value(), some_string(), Value::boolean(false), Value::tuple({}),
                             Value::unknown(Type::string(), {.prefix = "a"}), Value::integer(0)}) {
    EXPECT_EQ(value.as_string(), "");
    EXPECT_EQ(value.as_number().sign(), 0);
    EXPECT_EQ(value.size(), 0);
    EXPECT_EQ(value.key(3), "");
    EXPECT_FALSE(value.is_true() || value.get("a").is_present() || value.at(3).is_present());
  }
  EXPECT_EQ(Value::string("not members").size(), 0);
}

TEST(Value, KeepsNumbersOfEverySize) {
  for (const std::int64_t n : {0L, -1L, (1L << 56) - 1, 1L << 56, -(1L << 56) - 1, INT64_MIN}) {
    EXPECT_EQ(Value::integer(n).as_number().to_int64(), n);
  }
  EXPECT_EQ(from_json("1").as_number().precision(), Number::literal_precision);
  EXPECT_EQ(show(from_json("-0")), "-0");
}

TEST(Value, SortsAndNormalisesKeys) {
  const Value map =
      Value::map({}, {{"é", Value::integer(1)}, {"a", Value()}, {"e\u0301", Value::integer(2)}});
  EXPECT_EQ(show(map), "{a:null,é:2}");
  EXPECT_EQ(map.get("a").type(), Type::number());
  EXPECT_EQ(map.find("b"), nullptr);
  EXPECT_THROW(Value::list({}, {Value::integer(1), some_string()}), std::invalid_argument);
}

TEST(Value, TracksMarksAndUnknownsAtDepth) {
  const Value value = Value::object({{"a", Value::tuple({secret(some_string())})}});
  EXPECT_EQ(value.marks(), Marks::none);
  EXPECT_EQ(value.deep_marks(), Marks::sensitive);
  EXPECT_TRUE(value.is_known() && !value.is_wholly_known());
  EXPECT_EQ(show(value.deep_unmarked()), "{a:[?]}");
  EXPECT_EQ(show(value.deep_unmarked(Marks::ephemeral)), "{a:[!?]}");
  EXPECT_EQ(show(secret(value).get("a")), "![!?]");
  EXPECT_EQ(show(unknowns_as_null(value)), "{a:[!null]}");
}

TEST(Value, ARefinementMayLeaveOnePossibility) {
  const NumberBound four{Number(4)};
  EXPECT_EQ(show(Value::unknown(Type::number(), {true, "", four, four})), "4");
  EXPECT_EQ(show(Value::unknown(Type::number(), {false, "", four, four})), "?");
  const Refinement pair{.not_null = true, .min_length = 2, .max_length = 2};
  EXPECT_EQ(show(Value::unknown(Type::list(Type::string()), pair)), "[?,?]");
  EXPECT_EQ(show(Value::unknown(Type::set(Type::string()), pair)), "?");
  EXPECT_EQ(Value::unknown({}, pair), Value::unknown());
}

TEST(Set, OrdersAndDropsRepeats) {
  const std::pair<const char*, const char*> cases[] = {
      {R"(["b",null,"B","b",""])", R"(["","B","b",null])"},
      {"[30,4,4.0,-1]", "[-1,4,30]"},
      {"[true,false]", "[false,true]"},
      {"[[4],[30],[3],[]]", "[[30],[3],[4],[]]"},
      {R"([{"k":"x"},{"k":null},{"k":"x!"}])", R"([{k:"x!"},{k:"x"},{k:null}])"},
      {"[[100000000002],[100000000001],[100000000002]]", "[[100000000002],[100000000001]]"},
  };
  for (const auto& [given, sorted] : cases) {
    EXPECT_EQ(show(*convert(from_json(given), Type::set({}))), sorted);
  }
  EXPECT_EQ(
      show(Value::set({}, {Value(), some_string(), secret(Value::string("a")), some_string()})),
      R"(!["a",?,?,null])");
}

TEST(Equality, UsesTypesAndRefinements) {
  const Value prefixed = Value::unknown(Type::string(), {.not_null = true, .prefix = "id-"});
  const Value positive = Value::unknown(Type::number(), {.minimum = NumberBound{Number(0), false}});
  const Type tied = type_named(R"(["set",["list","number"]])");
  const std::tuple<Value, Value, const char*> cases[] = {
      {Value(), Value::null(Type::string()), "true"},
      {from_json("[1]"), Value::list({}, {Value::integer(1)}), "false"},
      {from_json("[1]"), Value::tuple({secret(Value::integer(1))}), "!true"},
      {from_json("[1]"), Value::tuple({Value::unknown()}), "?"},
      {from_json("[1,2]"), Value::tuple({Value::unknown()}), "false"},
      {some_string(), Value(), "?"},
      {some_string(), Value::integer(1), "false"},
      {prefixed, Value(), "false"},
      {prefixed, Value::string("x"), "false"},
      {prefixed, Value::string("id-1"), "?"},
      {positive, Value::integer(0), "false"},
      {positive, Value::integer(1), "?"},
      {*value_from_json("[[100000000001],[100000000002]]", tied),
       *value_from_json("[[100000000002],[100000000001]]", tied), "true"},
  };
  for (const auto& [a, b, answer] : cases) {
    EXPECT_EQ(show(equals(a, b)), answer) << show(a) << " and " << show(b);
    EXPECT_EQ(show(equals(b, a)), answer);
    EXPECT_TRUE(!known_equal(a, b) || hash_value(a) == hash_value(b));
  }
}

TEST(Equality, ComparesLargeSetsThatDifferOnlyAtTheirEnds) {
  const auto numbers_from = [](std::int64_t first) {
    std::vector<Value> numbers(100'000);
    for (Value& number : numbers) number = Value::integer(first++);
    return Value::set({}, std::move(numbers));
  };
  EXPECT_FALSE(known_equal(numbers_from(1), numbers_from(0)));
  EXPECT_TRUE(known_equal(numbers_from(1), numbers_from(1)));
}

TEST(Convert, FollowsConstraints) {
  const std::array<const char*, 3> cases[] = {
      {"[2,false,null]", R"(["list","string"])", R"(["2","false",null])"},
      {R"(["1","0"])", R"(["tuple",["bool","number"]])", "[true,0]"},
      {R"({"a":3,"x":1})", R"(["object",{"a":"string","b":"bool"},["b"]])", R"({a:"3",b:null})"},
      {R"({"p":{"a":1},"q":{"b":"x"}})", R"(["map","dynamic"])", R"({p:{a:"1"},q:{b:"x"}})"},
      {R"([{"a":1},{"a":"x"}])", R"(["set",["object",{"a":"dynamic"}]])", R"([{a:"1"},{a:"x"}])"},
      {"[1,false]", R"(["list","dynamic"])", "all elements must have the same type"},
      {"[null,[1]]", R"(["list","dynamic"])", "all elements must have the same type"},
      {R"({"a":["x"]})", R"(["map",["list","number"]])",
       R"(attribute "a": element 0: a number is required)"},
      {"[{}]", R"(["list",["object",{"a":"bool"}]])", R"(element 0: attribute "a" is required)"},
      {"1", R"("bool")", "bool required, but have number"},
  };
  for (const auto& [given, type, outcome] : cases) {
    const auto result = convert(from_json(given), type_named(type));
    EXPECT_EQ(result ? show(*result) : result.error().text(), outcome);
  }
}

TEST(Convert, KeepsMarksAndRefinementsButHidesSecretKeys) {
  EXPECT_EQ(show(*convert(Value::tuple({secret(Value::integer(1))}), Type::list(Type::string()))),
            R"([!"1"])");
  const Value pair = Value::unknown(Type::tuple({Type::number(), Type::string()}), {true});
  EXPECT_EQ(*convert(pair, Type::list({})), Value::list({}, {some_string(), some_string()}));
  EXPECT_EQ(convert(pair, Type::set({}))->refinement().min_length, 1);
  EXPECT_EQ(show(*convert(Value::set({}, {some_string(), some_string()}), Type::list({}))), "?");
  for (const Marks mark : {Marks::sensitive, Marks::ephemeral}) {
    const Value keyed = from_json(R"({"token":"x"})").marked(mark);
    EXPECT_EQ(convert(keyed, Type::map(Type::number())).error().text(), "a number is required");
  }
}

TEST(Unify, FindsTheCommonType) {
  const std::array<const char*, 2> cases[] = {
      {R"("number","bool","string")", R"("string")"},
      {R"("number","bool")", "none"},
      {R"("dynamic","number")", R"("number")"},
      {R"("dynamic",["list","bool"])", R"("dynamic")"},
      {R"(["tuple",[]],["tuple",["bool"]])", R"(["list","bool"])"},
      {R"(["tuple",["bool"]],["tuple",["string"]])", R"(["tuple",["string"]])"},
      {R"(["tuple",["bool"]],["set","bool"])", R"(["set","bool"])"},
      {R"(["set","bool"],["list","bool"])", R"(["list","bool"])"},
      {R"(["object",{"a":"string"}],["map","number"])", R"(["map","string"])"},
      {R"(["object",{}],["tuple",[]])", "none"},
  };
  for (const auto& [types, common] : cases) {
    const auto result = unify(type_named(std::string(R"(["tuple",[)") + types + "]]").elements());
    EXPECT_EQ(result ? type_to_json(*result) : "none", common) << types;
  }
}

TEST(Path, FindsMarksAndRebuildsParts) {
  const Value value = from_json(R"({"a":[1,2],"b":3})");
  const Path second = {PathStep::attribute("a"), PathStep::index(Value::integer(1))};
  EXPECT_EQ(path_text(second), ".a[1]");
  EXPECT_EQ(show(*value_at(secret(value), second)), "!2");
  EXPECT_EQ(value_at(Value::unknown(value.type()), second), Value::unknown(Type::number()));
  EXPECT_EQ(value_at(value, {PathStep::attribute("c")}), std::nullopt);

  const Value marked = mark_paths(value, {second, {PathStep::attribute("c")}}, Marks::sensitive);
  EXPECT_EQ(show(marked), "{a:[1,!2],b:3}");
  EXPECT_EQ(marked_paths(marked, Marks::sensitive), std::vector<Path>{second});
  const auto name_leaves = [](const Path& path, const Value& part) {
    return part.type().is_primitive() ? Value::string(path_text(path)) : part;
  };
  EXPECT_EQ(show(transform(value, name_leaves)), R"({a:[".a[0]",".a[1]"],b:".b"})");
}

}  // namespace
}  // namespace loam

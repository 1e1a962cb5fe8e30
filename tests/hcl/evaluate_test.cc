#include <gtest/gtest.h>

#include "base/limits.h"
#include "evaluation.h"
#include "hcl/parse.h"
#include "hcl/type_constraint.h"
#include "support/support.h"

namespace loam::test {
namespace {

using Outcomes = std::initializer_list<std::pair<const char*, const char*>>;

void expect_outcomes(Outcomes cases) {
  for (const auto& [text, expected] : cases) EXPECT_EQ(outcome(text), expected) << text;
}

Diagnostic only_error(const std::string& text) {
  Diagnostics diagnostics;
  evaluate_text(text, Names(), diagnostics);
  EXPECT_EQ(diagnostics.size(), 1) << text;
  return diagnostics.empty() ? Diagnostic{} : *diagnostics.begin();
}

TEST(Evaluate, Operators) {
  expect_outcomes({
      {"20 - 3 * 4 - 2 + 9 % 4", "7"},
      {"2 * 3 + 4 * 5 > 25 == !false", "true"},
      {"9 % -4", "1"},
      {R"(-"4" / 8)", "-0.5"},
      {"[3 <= 3, 3 >= 4, 3 != 3]", "[true, false, false]"},
      {R"(v.list == ["b", "a"])", "false"},
      {R"("x" * 2)", "invalid-operand"},
      {"!{}", "invalid-operand"},
      {"2 * null", "null-operand"},
      {"0 / 0", "not-a-number"},
      {"u.num * 2", "?number"},
      {"u.num * 2 == null", "false"},
      {R"(s.str == "x")", "!false"},
  });
}

TEST(Evaluate, LogicDropsTheErrorsOfTheSideThatDoesNotDecide) {
  expect_outcomes({
      {"false && v.nope", "false"},
      {"v.nope || true", "true"},
      {"v.nope && true && false", "false"},
      {"true && v.nope", "unsupported-attribute"},
      {"v.nope || v.list[7]", "unsupported-attribute invalid-index"},
      {"false && 3", "invalid-operand"},
      {"null || false", "null-operand"},
      {"u.bool || true", "true"},
      {"u.bool && v.nope", "?bool"},
      {R"(true || s.str == "")", "!true"},
  });
}

TEST(Evaluate, Conditionals) {
  expect_outcomes({
      {R"(2 > 1 ? 5 : "none")", "'5'"},
      {"false ? [1, 2] : []", "list[]"},
      {"true ? 3 : v.nope", "3"},
      {"false ? 3 : v.nope", "unsupported-attribute"},
      {"true ? 3 : {}", "inconsistent-results"},
      {"7 ? 1 : 2", "invalid-condition"},
      {"null ? 3 : 4", "invalid-condition"},
      {R"(true ? "x" : s.str)", "!'x'"},
      {"u.bool ? 4 : 4", "4"},
      {"(u.bool ? 2 : 8) < 9", "true"},
      {"(u.bool ? 2 : 8) < 5", "?bool"},
      {"u.bool ? v.list : v.list", "list[?string, ?string]"},
  });
}

TEST(Evaluate, AttributesIndexesAndSplats) {
  expect_outcomes({
      {R"([v.list.1, v.list["0"], v.map.name, v["map"][cat("na", "me")]])", "['a', 'b', 'a', 'a']"},
      {"v.list[2]", "invalid-index"},
      {"v.list[-1]", "invalid-index"},
      {"v.set[0]", "invalid-index"},
      {"v.map.size", "missing-map-element"},
      {"v.objects.id", "unsupported-attribute"},
      {"v.no_list[0]", "member-of-null"},
      {"v.objects[*].id", "list['a', 'a']"},
      {"v.objects.*.id[1]", "'a'"},
      {"[[{ n = [4, 5] }]][*][*].n[1]", "[[5]]"},
      {"v.set[*]", "list['a', 'b']"},
      {"[7[*], null[*]]", "[[7], []]"},
      {"v.no_list[*]", "splat-of-null"},
      {"u.objects[*].id", "?list(string)"},
      {"u.objects[*].di", "unsupported-attribute"},
      {"[u.list[3], v.list[u.num], u.any.x]", "[?string, ?string, ?any]"},
      {"s.list[0]", "!'hunter2'"},
      {"nothing.here", "variables-not-allowed"},
  });
}

TEST(Evaluate, ASplatOfTheSameListIsWorkedOutOnce) {
  Diagnostics diagnostics;
  const hcl::File file = hcl::parse_expression(source("all[*].id"), diagnostics);
  const auto splat = [&](const Value& all) {
    Names names;
    names.bind("all", all);
    return hcl::evaluate(*file.expression, names, diagnostics);
  };
  const auto many = [](const char* name, int id) {
    return Value::tuple(std::vector(50, Value::object({{name, Value::integer(id)}})));
  };
  const Value ones = many("id", 1);
  const Value first = splat(ones);
  EXPECT_EQ(splat(ones).elements().data(), first.elements().data());
  EXPECT_TRUE(splat(ones.marked(Marks::sensitive)).is_sensitive());
  EXPECT_EQ(sketch(splat(many("id", 2)).at(0)), "2");

  const Value wrong = many("name", 3);
  EXPECT_FALSE(splat(wrong).is_known());
  EXPECT_FALSE(splat(wrong).is_known());
  EXPECT_EQ(diagnostics.size(), 100);
}

TEST(Evaluate, Objects) {
  expect_outcomes({
      {"{ z = v.list[0], a = 1, z = u.num }", "{a = 1, z = ?number}"},
      {"{ null = 1, (v.list[0]) = 2, 3 = 4 }", "{3 = 4, b = 2, null = 1}"},
      {"{ (u.str) = 1 }", "?any"},
      {"{ (s.str) = 1 }", "!{hunter2 = 1}"},
      {"{ v.list = 1 }", "ambiguous-key"},
      {"{ ({}) = 1 }", "invalid-key"},
  });
}

TEST(Evaluate, Loops) {
  expect_outcomes({
      {"[for i, x in v.list : [i, x] if i != 0]", "[[1, 'a']]"},
      {"[for k, x in v.set : k == x]", "[true, true]"},
      {"{ for i, x in v.list : x => i }", "{a = 1, b = 0}"},
      {"{ for n in [5, 2, 7, 4] : n % 2 => n... }", "{0 = [2, 4], 1 = [5, 7]}"},
      {"[for v in [v.list] : [for v in v : v]]", "[['b', 'a']]"},
      {"{ for x in v.objects : x.id => x }", "duplicate-for-key"},
      {"{ for x in [{}, {}] : x => x }", "invalid-for-key"},
      {"[for x in [] : x if 4]", "invalid-for-condition"},
      {"[for x in [4, 5] : x if x]", "invalid-for-condition"},
      {"[for x in true : x]", "not-iterable"},
      {"[for x in v.no_list : x]", "not-iterable"},
      {"[for x in v.list : x if x == u.str]", "?any"},
      {"[for x in s.list : 1]", "![1, 1]"},
  });
}

TEST(Evaluate, Templates) {
  expect_outcomes({
      {R"("\u00e4\t$${x} %%{y} ${2.50}${true}")", "'ä\t${x} %{y} 2.5true'"},
      {R"("${v.list}")", "list['b', 'a']"},
      {R"("< ${~ 3 ~} >")", "'<3>'"},
      {R"("%{ for i, x in v.list }%{ if i == 0 }(%{ else };%{ endif }${x}%{ endfor }")", "'(b;a'"},
      {"<<-END\n    one\n\n      ${2}\n  END", "'one\n\n  2\n'"},
      {"<<END\r\n one\r\nEND\r\n", "' one\r\n'"},
      {"<<END\n%{ for x in v.list ~}\n${x}\\\n%{ endfor ~}\nEND\n", "'b\\\na\\\n'"},
      {R"("-${v.list}")", "invalid-interpolation"},
      {R"("-${null}")", "invalid-interpolation"},
      {R"("-${s.str}")", "!'-hunter2'"},
      {R"("web-${u.str}" == "db-1")", "false"},
      {R"("e${u.str}" == "é")", "?bool"},
  });
}

TEST(Evaluate, Calls) {
  expect_outcomes({
      {"cat(1, v.list...)", "'1ba'"},
      {"cat(s.list...)", "!'hunter2hunter2'"},
      {"[cat(u.any), cat(u.str) == null, cat(u.list...)]", "[?string, false, ?any]"},
      {"cat()", "wrong-argument-count"},
      {"can(1, 2)", "wrong-argument-count"},
      {"cat(v.map...)", "invalid-expansion"},
      {"cat([])", "invalid-function-argument"},
      {"cat(1, null)", "invalid-function-argument"},
      {"my::refuse(1)", "function-failed"},
      {"other(1)", "functions-not-allowed"},
      {"try(v.nope, my::refuse(1), 3, v.nope)", "3"},
      {"try(v.nope, v.list[5])", "function-failed"},
      {"[try([u.str], 1), can(u.str), can(u.str.x)]", "[?any, ?bool, false]"},
  });
}

TEST(Evaluate, ErrorsListValuesAndSuggestNames) {
  const Diagnostic error = only_error("v.list[v.objects[0].id == u.str ? 2 : 2]");
  EXPECT_EQ(error.values,
            (std::vector<InvolvedValue>{{"u.str", "is a string"},
                                        {"v.list", "is list of string with 2 elements"},
                                        {"v.objects[0].id", "is \"a\""}}));
  EXPECT_EQ(only_error("v.objcts").remedy, "Did you mean \"objects\"?");
  EXPECT_EQ(only_error("v.objcts").range.text(), ".objcts");
  EXPECT_EQ(only_error("v.map[\"nmae\"]").remedy, "Did you mean \"name\"?");
  EXPECT_NE(only_error("try(v.list[9])").detail.find("Invalid index"), std::string::npos);
}

TEST(Evaluate, ErrorsNeverShowSecrets) {
  for (const char* text :
       {"s.str + 1", "v.map[s.str]", "s.map.hunter", "my::refuse(s.str)", "try(v.map[s.str])",
        "{ for x in s.list : x => 1 }", "[for k, x in s.map : v.map[k]]",
        "[for x in s.map : x.k + 1]", "[for x in s.map : my::refuse(x)]", "true ? s.map : 1"}) {
    const Diagnostic error = only_error(text);
    std::string shown = error.detail + error.remedy;
    for (const InvolvedValue& value : error.values) shown += value.traversal + value.statement;
    EXPECT_EQ(shown.find("hunter2"), std::string::npos) << text << ": " << shown;
  }
}

TEST(Evaluate, LongChainsAreNotNesting) {
  EXPECT_EQ(outcome("0" + repeated(" + 2 * 1", 50'000)), "100000");
  EXPECT_EQ(outcome("u.any" + repeated(".a[u.num]", 10'000)), "?any");
}

TEST(Evaluate, NestingHasALimit) {
  const auto nested = [](const char* open, const char* close, std::size_t depth) {
    return outcome(repeated(open, depth) + "u.any" + repeated(close, depth));
  };
  EXPECT_EQ(nested("(", ")", limits::nesting - 1), "?any");
  for (const auto& [open, close] : Outcomes{{"(", ")"},
                                            {"[", "]"},
                                            {"{a=", "}"},
                                            {"-", ""},
                                            {"", "[*]"},
                                            {"cat(", ")"},
                                            {"true?1:", ""},
                                            {"\"${", "}\""}}) {
    EXPECT_EQ(nested(open, close, 5 * limits::nesting), "nesting-too-deep") << open << close;
  }
  EXPECT_EQ(outcome('"' + repeated("%{if true}", 5 * limits::nesting)), "nesting-too-deep");
}

TEST(Evaluate, RunawayResultsAreRefusedEvenInsideTry) {
  Names names;
  names.bind("many", Value::list(Type::number(), std::vector(300, Value::integer(1))));
  names.bind("long", Value::string(std::string(limits::generated_string_bytes / 20, 'x')));
  const std::string wide = "[a" + repeated(", 1", 1000) + "]";
  for (const std::string& text : {"try([for a in many : [for b in many : " + wide + "]], 1)",
                                  std::string(R"("%{ for a in many }${long}%{ endfor }")")}) {
    Diagnostics diagnostics;
    evaluate_text(text, names, diagnostics);
    EXPECT_EQ(codes(diagnostics), Codes{"expression-too-large"});
  }
  Diagnostics diagnostics;
  evaluate_text("[for a in many : [for b in many : b.c]]", names, diagnostics);
  EXPECT_LE(diagnostics.size(), 200);
}

std::string constrained(const std::string& type, const std::string& value) {
  Diagnostics diagnostics;
  const hcl::File file = hcl::parse_expression(source(type), diagnostics);
  const hcl::TypeConstraint constraint = hcl::read_type_constraint(*file.expression, diagnostics);
  if (!diagnostics.empty()) return diagnostics.begin()->code;
  const ValueResult result = constraint.apply(evaluate_text(value, Names(), diagnostics));
  return result ? sketch(*result) : "refused";
}

TEST(TypeConstraint, FillsDefaultsAndConverts) {
  const std::string disk = R"(object({ gb = optional(number, "8"), kind = optional(string) }))";
  EXPECT_EQ(constrained("set(string)", "[2, 1, 2]"), "set['1', '2']");
  EXPECT_EQ(constrained("list(number)", "[{}]"), "refused");
  EXPECT_EQ(constrained(disk, "{ gb = null, kind = s.str }"), "{gb = 8, kind = !'hunter2'}");
  EXPECT_EQ(constrained(disk, "null"), "null");
  EXPECT_EQ(constrained("map(" + disk + ")", "{ x = { gb = 1 }, y = {} }"),
            "map{x = {gb = 1, kind = null}, y = {gb = 8, kind = null}}");
  EXPECT_EQ(constrained("tuple([any, object({ d = optional(" + disk + ", {}) })])", "[1, {}]"),
            "[1, {d = {gb = 8, kind = null}}]");
}

TEST(TypeConstraint, RefusesWhatIsNoType) {
  for (const char* type :
       {"text", "3", "map", "bool(x)", "set(any, any)", "optional(any)", "tuple(any)", "object([])",
        "object({ 1 = any })", "object({ a = any, a = any })", "object({ a = optional() })"}) {
    EXPECT_EQ(constrained(type, "1"), "invalid-type") << type;
  }
  EXPECT_EQ(constrained("object({ a = optional(bool, []) })", "{}"), "invalid-optional-default");
}

}  // namespace
}  // namespace loam::test

#include <gtest/gtest.h>

#include "functions/examples.h"

// The expected results are those of OpenTofu 1.11.5.
namespace loam::test {
namespace {

TEST(Lists, KeepListsApartFromTuples) {
  expect_examples({
      {R"(concat(tolist([7]), tolist(["x"])))", R"(list["7", "x"])"},
      {R"(concat(tolist([7]), ["x"]))", R"([7, "x"])"},
      {"concat(toset([7]))", bad_argument},
      {"reverse(toset([5, 6]))", "list[6, 5]"},
      {R"(reverse([5, "x"]))", R"(["x", 5])"},
      {"slice(tolist([5, 6, 7]), 1, 3)", "list[6, 7]"},
      {R"(slice([5, "x"], 1, 1))", "[]"},
      {"slice([5], 1, 2)", bad_argument},
      {"slice([5, 6], 2, 0)", bad_argument},
      {R"(flatten([[5, [toset(["y", "x"])]], null, { k = [6] }]))",
       R"([5, "x", "y", null, {k=[6]}])"},
      {R"(flatten("x"))", bad_call},
  });
}

TEST(Lists, PickAndOrder) {
  expect_examples({
      {"[element([5, 6, 7], 4), element([5, 6, 7], -3)]", "[6, 5]"},
      {"element([], 1)", bad_call},
      {"chunklist([5, 6, 7, 8, 9], 2)", "list[list[5, 6], list[7, 8], list[9]]"},
      {"chunklist([5, 6], 0)", "list[list[5, 6]]"},
      {"chunklist([5], -2)", bad_call},
      {R"(compact(["x", null, "", "y"]))", R"(list["x", "y"])"},
      {"distinct([6, 5, 6, 5.0, 7])", "list[6, 5, 7]"},
      {R"(sort(["b", "B", 20, 3]))", R"(list["20", "3", "B", "b"])"},
      {R"(sort(["b", null]))", bad_call},
  });
}

TEST(Lists, WaitOnlyForUnknownsThatMatter) {
  expect_examples({
      {"concat(some_tuple, [true])", "?tuple([string,number,bool])"},
      {"concat(some_list, [true])", "?any"},
      {"flatten([[some_string], [5]])", "[?string, 5]"},
      {"flatten([some_list])", "?any"},
      {R"(sort(["b", some_string]))", "list[?string, ?string]"},
      {R"(distinct(["b", some_string]))", "?list(string)"},
      {"element(some_tuple, 3)", "?number"},
      {"slice(some_tuple, 1, 2)", "?tuple([number])"},
  });
}

TEST(Lists, KeepMarksOnElements) {
  expect_examples({
      {"concat([sensitive(5)], [6])", "[*5, 6]"},
      {"concat(sensitive([5]), [6])", "*[5, 6]"},
      {"reverse([sensitive(5), 6])", "[6, *5]"},
      {"flatten([[sensitive(5)], 6])", "[*5, 6]"},
      {"flatten([sensitive([5]), 6])", "*[5, 6]"},
      {"element([sensitive(5), 6], 1)", "6"},
      {"distinct([sensitive(5), 6])", "*list[5, 6]"},
  });
}

TEST(Maps, TakeApart) {
  expect_examples({
      {R"([keys({ z = 1, y = 2 }), values({ z = 1, y = "x" })])", R"([["y", "z"], ["x", 1]])"},
      {"[keys(tomap({ z = 1 })), values(tomap({ z = 1 }))]", R"([list["z"], list[1]])"},
      {"keys(some_object)", R"(["id", "port"])"},
      {"values(some_map)", "?list(string)"},
      {"keys([5])", bad_argument},
      {"values([5])", bad_call},
      {R"(transpose({ web = ["ann", "bo"], db = ["bo"] }))",
       R"(map{ann=list["web"], bo=list["db", "web"]})"},
      {"transpose({ web = [null] })", bad_argument},
  });
}

TEST(Maps, LookUp) {
  expect_examples({
      {R"([lookup({ k = 5 }, "k"), lookup({ k = 5 }, "j", "x"), lookup(tomap({ k = 5 }), "j", "6")])",
       R"([5, "x", 6])"},
      {R"(lookup({ k = 5 }, "j"))", bad_argument},
      {R"(lookup(tomap({ k = 5 }), "j"))", bad_call},
      {R"(lookup(tomap({ k = 5 }), "k", "x"))", bad_argument},
      {R"(lookup({ k = 5, j = some_string }, "k", 0))", "5"},
      {R"(lookup({ k = 5 }, sensitive("k"), 0))", "*5"},
  });
}

TEST(Maps, Combine) {
  expect_examples({
      {R"(merge({ k = 5, j = 6 }, null, { k = "x" }))", R"({j=6, k="x"})"},
      {"merge(tomap({ k = 5 }), tomap({ j = 6 }))", "map{j=6, k=5}"},
      {"merge(tomap({ k = 5 }), { j = 6 })", "{j=6, k=5}"},
      {"merge({ k = 5 }, [6])", bad_call},
      {"merge(some_object, { k = 5 })", "?object({id=string,k=number,port=number})"},
      {"merge(some_map, { k = 5 })", "?any"},
      {"merge({ k = sensitive(5) }, { j = 6 })", "{j=6, k=*5}"},
      {R"(zipmap(["k", "j", "k"], [5, "x", 7]))", R"({j="x", k=7})"},
      {R"(zipmap(["k"], tolist([5])))", "map{k=5}"},
      {R"(zipmap(["k"], [5, 6]))", bad_call},
      {"zipmap([null], [5])", bad_call},
      {R"(zipmap([sensitive("k")], [5]))", "*{k=5}"},
      {R"(zipmap(["k", "j"], some_tuple))", "?object({j=number,k=string})"},
  });
}

TEST(Sets, Combine) {
  expect_examples({
      {"setunion([7, 5], [], [5, 6])", "set[5, 6, 7]"},
      {R"(setintersection([5, 6, 7], ["7", "6"], [6]))", R"(set["6"])"},
      {"setsubtract([5, 6, 7], [6, 9])", "set[5, 7]"},
      {"setunion([5], [[5]])", bad_call},
      {R"(setunion([some_string], ["x"]))", R"(set["x", ?string])"},
      {R"(setsubtract(["x"], [some_string]))", "?set(string)"},
  });
}

TEST(Sets, Multiply) {
  expect_examples({
      {R"(setproduct([6, 5], ["x", 7]))", R"(list[[6, "x"], [6, "7"], [5, "x"], [5, "7"]])"},
      {"setproduct(toset([6, 5]), [true])", "set[[5, true], [6, true]]"},
      {"setproduct([5], [])", "list[]"},
      {"setproduct([5])", bad_call},
      {R"(setproduct([5], "x"))", bad_argument},
      {"setproduct(some_list, [5])", "?list(tuple([string,number]))"},
  });
}

TEST(Search, Finds) {
  expect_examples({
      {R"([contains([5, 6], 6), contains([5, 6], "6"), index([5, 6, 6], 6)])", "[true, false, 1]"},
      {"index([5], 6)", bad_call},
      {"contains({ k = 5 }, 5)", bad_call},
      {R"([contains([some_string, "x"], "x"), contains([some_string], "x"), index([some_string, "x"], "x")])",
       "[true, ?bool, ?number]"},
      {R"(matchkeys([5, 6, 7], ["x", "y", "x"], ["x"]))", "list[5, 7]"},
      {R"(matchkeys([5], [], ["x"]))", bad_call},
      {R"([one([]), one(toset([5, 5])), one(toset([some_string, "x"]))])", "[null, 5, ?string]"},
      {"one(tolist([5, 6]))", bad_argument},
  });
}

TEST(Search, FallsBack) {
  expect_examples({
      {R"([coalesce(null, "", "x"), coalesce(null, 0), coalesce("x", some_string), coalesce(some_string, "x")])",
       R"(["x", 0, "x", ?string])"},
      {R"(coalesce(null, ""))", bad_call},
      {"coalesce(5, [5])", bad_call},
      {"coalescelist([], [5], some_list)", "[5]"},
      {"coalescelist([], [])", bad_call},
      {"[alltrue([]), alltrue([true, null]), alltrue([true, some_bool])]", "[true, false, ?bool]"},
      {"[anytrue([]), anytrue([some_bool, true]), anytrue([some_bool])]", "[false, true, ?bool]"},
  });
}

TEST(Search, MeasuresUnknowns) {
  expect_examples({
      {"[length(some_tuple), length(some_object), length(some_list), length(something)]",
       "[2, 2, ?number, ?number]"},
      {R"([length("id:${some_string}") > 2, length(toset([some_string, "x"])) < 3])",
       "[true, true]"},
      {"[length([sensitive(5)]), length(sensitive([5]))]", "[1, *1]"},
      {"length(5)", bad_call},
  });
}

TEST(Conversion, ChangesTypes) {
  expect_examples({
      {R"([tostring(2.50), tonumber("2e2"), tobool("false"), tostring(null)])",
       R"(["2.5", 200, false, null])"},
      {R"([tolist([5, "x"]), toset([6, 5, 6]), tomap({ k = true, j = "x" })])",
       R"([list["5", "x"], set[5, 6], map{j="x", k="true"}])"},
      {R"(tonumber("five"))", bad_argument},
      {"tolist({})", bad_argument},
      {"tobool(some_number)", bad_argument},
      {"tolist([sensitive(5), 6])", "list[*5, 6]"},
      {"[try({}.k, 5), can({}.k)]", "[5, false]"},
  });
}

TEST(Conversion, MovesMarks) {
  expect_examples({
      {"[sensitive(5), nonsensitive(sensitive(5)), nonsensitive([sensitive(5)])]", "[*5, 5, [*5]]"},
      {"[issensitive(sensitive(5)), issensitive([sensitive(5)]), issensitive(some_string)]",
       "[true, false, ?bool]"},
      {R"(ephemeralasnull({ open = "x", closed = [secret, 5], both = sensitive(secret) }))",
       R"({both=*null, closed=[null, 5], open="x"})"},
      {"ephemeralasnull(upper(secret))", "null"},
  });
}

}  // namespace
}  // namespace loam::test

#include <gtest/gtest.h>

#include "functions/examples.h"

// The expected results are those of OpenTofu 1.11.5.
namespace loam::test {
namespace {

TEST(Numbers, Round) {
  expect_examples({
      {"abs(-3.25)", "3.25"},
      {"[ceil(2.01), ceil(-2.99), floor(2.99), floor(-2.01)]", "[3, -2, 2, -3]"},
      {"floor(1e25 + 0.75)", "10000000000000000000000000"},
      {"[signum(-40), signum(0), signum(9)]", "[-1, 0, 1]"},
      {"signum(2.5)", bad_call},
  });
}

TEST(Numbers, Aggregate) {
  expect_examples({
      {R"([max(3, 11, "7"), min(3, -11, "7")])", "[11, -11]"},
      {"min()", bad_call},
      {R"(sum([1.5, "2", 3]))", "6.5"},
      {"sum(toset([4, 4, 5]))", "9"},
      {"sum([])", bad_argument},
      {"sum([4, null])", bad_argument},
      {"sum([1 / 0, -1 / 0])", bad_call},
      {"sum([some_number, 2])", "?number"},
  });
}

TEST(Numbers, RoundLogarithmsAndPowersAsOpenTofuDoes) {
  expect_examples({
      {"[log(59049, 9), log(125, 5), log(1e15, 10), log(77, 3)]",
       "[4.999999999999999, 3.0000000000000004, 14.999999999999998, 3.953902087805561]"},
      {"[pow(3, 4), pow(1.07, 30), pow(7, 0.3), pow(12.5, -2.75), pow(16, -0.5)]",
       "[81, 7.612255042662031, 1.792789962520997, 0.0009627143918301167, 0.25]"},
      {"pow(-4, 0.5)", bad_call},
      {"log(-2, 2)", bad_call},
      {"pow(1e999, 1)", bad_call},
  });
}

TEST(Numbers, Parse) {
  expect_examples({
      {R"([parseint("7f", 16), parseint("-11", 2), parseint("aA", 62)])", "[127, -3, 656]"},
      {R"(parseint("19", 8))", bad_argument},
      {R"(parseint("1", 99))", bad_argument},
      {"parseint(7, 10)", bad_argument},
  });
}

TEST(Numbers, CountInRanges) {
  expect_examples({
      {"range(4)", "list[0, 1, 2, 3]"},
      {"range(-2)", "list[0, -1]"},
      {"range(7, 4)", "list[7, 6, 5]"},
      {"range(2, 3, 0.5)", "list[2, 2.5]"},
      {"range(9, 0, -3)", "list[9, 6, 3]"},
      {"range(0, 9, -3)", bad_argument},
      {"range(0, 9, 0)", bad_call},
      {"range(2000)", bad_call},
  });
}

TEST(Strings, ChangeCase) {
  expect_examples({
      {R"([upper("größe"), lower("ÅNGSTRÖM"), title("one two_three four-five")])",
       R"(["GRÖßE", "ångström", "One Two_three Four-Five"])"},
  });
}

TEST(Strings, Trim) {
  expect_examples({
      {R"([chomp("end \r\n\n"), trimspace("\u2003 mid dle\t"), trim("«[x]»", "»«")])",
       R"(["end ", "mid dle", "[x]"])"},
      {R"([trimprefix("v.v.1", "v."), trimprefix("1", "v"), trimsuffix("x.gz.gz", ".gz"), trim("..", ".")])",
       R"(["v.1", "1", "x.gz", ""])"},
  });
}

TEST(Strings, CountGraphemes) {
  expect_examples({
      {R"([length("x\u0308y"), strrev("x\u0308y") == "yx\u0308", substr("x\u0308yz", 1, 1)])",
       R"([2, true, "y"])"},
      {R"([substr("loamy", 1, 3), substr("loamy", -2, 1), substr("loamy", 3, -1), substr("loamy", 8, 2)])",
       R"(["oam", "m", "my", ""])"},
      {R"([substr("loamy", 1, 0), substr("loamy", -3, 0), substr("loamy", -20, 1)])",
       R"(["", "amy", "l"])"},
      {R"(substr("loamy", 1.5, 1))", bad_call},
  });
}

TEST(Strings, SplitAndJoin) {
  expect_examples({
      {R"(split("--", "--p--q-"))", R"(list["", "p", "q-"])"},
      {R"(split("", "añb"))", R"(list["a", "ñ", "b"])"},
      {R"(split(";", ""))", R"(list[""])"},
      {R"(join("+", ["p", 2], [], [true]))", R"("p+2+true")"},
      {R"(join("+", ["p", null]))", bad_argument},
      {R"(join("+"))", bad_call},
      {R"(join("+", ["p", some_string]))", "?string"},
      {R"(indent(3, "p\nq\n"))", R"("p\n   q\n   ")"},
      {R"(indent(-3, "p"))", bad_call},
  });
}

TEST(Strings, Search) {
  expect_examples({
      {R"([startswith("loam", "lo"), endswith("loam", "lo"), strcontains("loam", "oa")])",
       "[true, false, true]"},
      {R"(startswith("id:${some_string}", "id"))", "true"},
      {R"(startswith("id:${some_string}", "no"))", "false"},
      {R"(startswith("id:${some_string}", "id:7"))", "?bool"},
  });
}

TEST(Format, Strings) {
  expect_examples({
      {R"(format("%s|%6s|%-6s|%.3s|%q|%%", "é", "ab", "ab", "abcdef", "a<b"))",
       R"("é|    ab|ab    |abc|\"a\\u003cb\"|%")"},
      {R"(format("%[2]s %[1]s %s", "x", "y"))", R"("y x y")"},
      {R"(format("%t %v %v %#v", "true", { k = [1] }, null, "s"))",
       R"("true {\"k\":[1]} null \"s\"")"},
  });
}

TEST(Format, Numbers) {
  expect_examples({
      {R"(format("%d|%+d|%5d|%-5d|%05d|%.4d", 12, 12, 12, 12, -12, 12))",
       R"("12|+12|   12|12   |-0012|0012")"},
      {R"(format("%b %o %x %#X %#o", 12, 12, -171, 171, 12))", R"("1100 14 -ab 0XAB 014")"},
      {R"(format("%f|%.1f|%8.3f|%+08.1f|%e|%g|%v", 2, 0.35, -1.5, 1.5, 31400, 2.5e-7, 2e7))",
       R"("2.000000|0.3|  -1.500|+00001.5|3.140000e+04|2.5e-07|2e+07")"},
      {R"(format("%6f", 1 / 0))", R"("  +Inf")"},
  });
}

TEST(Format, RefusesWhatDoesNotFit) {
  expect_examples({
      {R"(format("%d", 0.5))", bad_call},
      {R"(format("%d", "many"))", bad_call},
      {R"(format("%s", null))", bad_call},
      {R"(format("%s %s", "one"))", bad_call},
      {R"(format("%s", "one", "two"))", bad_argument},
      {R"(format("%y", 1))", bad_call},
      {R"(format("50%"))", bad_call},
      {R"(format("%[0]d", 1))", bad_call},
  });
}

TEST(Format, Lists) {
  expect_examples({
      {R"(formatlist("%s:%d", "h", [80, 81]))", R"(list["h:80", "h:81"])"},
      {R"(formatlist("%s", []))", "list[]"},
      {R"(formatlist("%s%s", [1, 2], [3]))", bad_argument},
      {R"(formatlist("%d", [1, "x"]))", bad_call},
      {R"(formatlist("<%s>", [some_string, "k"]))", R"(list[?string, "<k>"])"},
      {R"(formatlist("%s", some_list))", "?list(string)"},
      {R"(startswith(format("host-%s", some_string), "host-"))", "true"},
  });
}

TEST(Regex, ShapesTheResultByItsGroups) {
  expect_examples({
      {R"(regex("[0-9]+", "rev 204"))", R"("204")"},
      {R"x(regex("(x)?(y)", "y"))x", R"([null, "y"])"},
      {R"x(regex("(?P<user>.+)@(?<host>.+)", "me@here"))x", R"({host="here", user="me"})"},
      {R"(regexall("[aeiou]", "loam"))", R"(list["o", "a"])"},
      {R"(regexall("o*", "loom"))", R"(list["", "oo", ""])"},
      {R"x(regex("(?P<n>x)(y)", "xy"))x", bad_argument},
      {R"(regex("z", "xy"))", bad_call},
      {R"x(regex("(x)", some_string))x", "?tuple([string])"},
  });
}

TEST(Regex, TakesOpenTofusDialect) {
  expect_examples({
      {R"(regex("[(?<]+", "P(?<P"))", R"("(?<")"},
      {R"(regex("\\Q(?<\\E.", "(?<!"))", R"("(?<!")"},
      {R"(regex("\\p{Letter}\\p{cyrillic}\\P{ASCII}", "1aжü"))", R"("aжü")"},
      {R"(regexall("\\B", "é"))", R"(list["", ""])"},
      {R"x(regex("x(?!y)", "x"))x", bad_argument},
      {R"(regex("\\C", "x"))", bad_argument},
  });
}

TEST(Regex, Replaces) {
  expect_examples({
      {R"([replace("1.2.3", ".", "$0"), replace("añ", "", "."), replace("x/y", "/", ":")])",
       R"(["1$02$03", ".a.ñ.", "x:y"])"},
      {R"(replace("k=v", "/(\\w)=(?P<value>\\w)/", "$value:$${1}_$1_:$$:$7:$"))", R"("v:k_:$::$")"},
      {R"(replace("loom", "/o*/", "."))", R"(".l.m.")"},
      {R"(replace("x", "/[/", ""))", bad_call},
  });
}

}  // namespace
}  // namespace loam::test

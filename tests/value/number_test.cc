#include <gtest/gtest.h>

#include <cmath>

#include "value/number.h"

namespace loam {
namespace {

Number literal(std::string_view text) { return Number::parse(text).value(); }
Number from_float(double number) { return Number::from_double(number).value(); }

TEST(Number, ParsesAndPrintsWithoutAnExponent) {
  const std::pair<const char*, const char*> cases[] = {
      {"0042", "42"},
      {"+2.50", "2.5"},
      {".25", "0.25"},
      {"7.", "7"},
      {"-0", "-0"},
      {"3e-4", "0.0003"},
      {"3p2", "12"},
      {"-inf", "-Inf"},
      {"2E19", "20000000000000000000"},
      {"-9223372036854775809", "-9223372036854775809"}};
  for (const auto& [text, printed] : cases) EXPECT_EQ(literal(text).text(), printed);
  for (const char* bad :
       {"", "-", ".", "1e", "e1", "1e+", " 1", "0x1", "NaN", "1.2.3", "--1", "1e-+1"}) {
    EXPECT_FALSE(Number::parse(bad)) << bad;
  }
}

TEST(Number, AbsurdExponentsCostNothing) {
  EXPECT_EQ(literal("1e999999999").text(), "+Inf");
  EXPECT_EQ(literal("1e-999999999").text(), "0");
  EXPECT_FALSE(Number::parse("1e99999999"));
  EXPECT_FALSE(Number::parse("1e99999999999"));
  EXPECT_EQ(literal("1e1000000").text().size(), 1'000'001);
  EXPECT_FALSE(literal("1e1000000").times(literal("1e1000000")));
}

TEST(Number, PrecisionBelongsToTheValue) {
  EXPECT_EQ(Number(1).divided_by(Number(3))->text(), "0.33333333333333333334");
  EXPECT_EQ(literal("1").divided_by(Number(3))->text(), "0." + std::string(154, '3') + "5");
  EXPECT_EQ(from_float(std::pow(2, 64)).text(), "18446744073709550000");
  EXPECT_EQ(from_float(0.1).text(), "0.1");
  EXPECT_EQ(from_float(0.1).plus(literal("0"))->text().size(), 57);
  EXPECT_EQ(from_float(0.1).times(from_float(0.1))->precision(), 104);
  EXPECT_EQ(from_float(0x1p53).plus(from_float(1))->to_int64(), std::int64_t{1} << 53);
}

TEST(Number, FractionsAreEqualIfTheyPrintTheSame) {
  EXPECT_TRUE(from_float(0.1) == literal("0.1"));
  EXPECT_TRUE(from_float(0.1) > literal("0.1"));
  EXPECT_TRUE(literal("0.1").plus(literal("0.2")) == literal("0.3"));
  EXPECT_FALSE(literal("1.1").times(literal("1.1")) == literal("1.21"));
  EXPECT_TRUE(literal("-0") == Number(0));
}

TEST(Number, LeavesTheFastPathWhereItMust) {
  EXPECT_EQ(Number(INT64_MAX).plus(Number(1))->text(), "9223372036854775808");
  EXPECT_EQ(Number(INT64_MIN).negated().text(), "9223372036854775808");
  EXPECT_EQ(Number(INT64_MIN).divided_by(Number(-1))->sign(), 1);
  EXPECT_EQ(Number(-3).times(Number(0))->text(), "-0");
  EXPECT_EQ(Number(0).minus(Number(0))->text(), "0");
  EXPECT_EQ(Number(2).divided_by(Number(0))->text(), "+Inf");
  EXPECT_FALSE(Number(0).divided_by(Number(0)));
  EXPECT_FALSE(Number::from_double(NAN));
}

TEST(Number, TakesRemaindersAndRounds) {
  EXPECT_EQ(Number(-8).modulo(Number(3))->text(), "-2");
  EXPECT_EQ(Number(8).modulo(Number(-3))->text(), "2");
  EXPECT_EQ(Number(8).modulo(Number(0))->text(), "8");
  EXPECT_EQ(literal("5.25").modulo(Number(2))->text(), "1.25");
  EXPECT_FALSE(Number(8).modulo(Number::infinity(false)));
  EXPECT_EQ(literal("-0.25").ceil().text(), "0");
  EXPECT_EQ(literal("-0.25").floor().text(), "-1");
  EXPECT_EQ(literal("-0").absolute().text(), "0");
}

TEST(Number, FormatsAsGoDoes) {
  EXPECT_EQ(literal("2000000").text('g', -1), "2e+06");
  EXPECT_EQ(literal("200000").text('g', -1), "200000");
  EXPECT_EQ(literal("0.0002").text('g', -1), "0.0002");
  EXPECT_EQ(literal("0.00002").text('G', -1), "2E-05");
  EXPECT_EQ(literal("0").text('e', -1), "0e+00");
  EXPECT_EQ(literal("98765432109").text('g', 10), "9.876543211e+10");
  EXPECT_EQ(literal("2.5").text('f', 0), "2");
  EXPECT_EQ(literal("3").text('f', 2), "3.00");
  EXPECT_EQ(literal("-255.9").integer_text(16), "-ff");
}

TEST(Number, ParsesIntegersInAnyBase) {
  EXPECT_EQ(Number::parse_integer("-Ff", 16)->text(), "-255");
  EXPECT_EQ(Number::parse_integer("aA", 62)->text(), "656");
  EXPECT_EQ(Number::parse_integer(std::string(100, '1'), 2)->precision(), 100);
  for (const char* bad : {"", "-", "8", "1 1", "+-1", "1_1"}) {
    EXPECT_FALSE(Number::parse_integer(bad, 8)) << bad;
  }
}

}  // namespace
}  // namespace loam

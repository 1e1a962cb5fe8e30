#include "hcl/format.h"

#include <gtest/gtest.h>

#include "support/support.h"

namespace loam::test {
namespace {

using Rewrites = std::initializer_list<std::pair<const char*, const char*>>;

void expect_rewrites(Rewrites cases) {
  for (const auto& [before, after] : cases) {
    Diagnostics diagnostics;
    EXPECT_EQ(hcl::format_source(*source(before), diagnostics), after) << before;
    EXPECT_EQ(hcl::format_source(*source(after), diagnostics), after);
  }
}

TEST(Format, SpacesAndIndents) {
  expect_rewrites({
      {"", ""},
      {"a=p :: f (b [0] . c,-1,d-1,! e ... )", "a = p::f(b[0].c, -1, d-1, !e...)"},
      {"a={for k,v in[1]:k=>{ }if v<-2}\n", "a = { for k, v in [1] : k => {} if v < -2 }\n"},
      {"a=\"x ${ b } %{ if c }${{d=1}.d}%{ endif }\"\n",
       "a = \"x ${b} %{if c}${ { d = 1 }.d}%{endif}\"\n"},
      {"a {\n\t \nb=f([\n1,\n])\n    }\n", "a {\n\n  b = f([\n    1,\n  ])\n}\n"},
      {"a {\r\nb=<<-E\r\n   c\r\n E\r\n}\r\n", "a {\r\n  b = <<-E\r\n   c\r\n E\r\n}\r\n"},
  });
}

TEST(Format, AlignsRunsOfLines) {
  expect_rewrites({
      {"a=1 # x\nbäb=22 // y\n\ncc=3\n", "a   = 1  # x\nbäb = 22 // y\n\ncc = 3\n"},
      {"a=1\nlong={\nb=2\n}\ncc=3\n", "a = 1\nlong = {\n  b = 2\n}\ncc = 3\n"},
  });
}

TEST(Format, ReplacesOldForms) {
  expect_rewrites({
      {"a = \"${b}\" # c\n", "a = b # c\n"},
      {"a = \"${f(\"${b}\")}\"\n", "a = f(\"${b}\")\n"},
      {"a = \"${b}${c}\"\n", "a = \"${b}${c}\"\n"},
      {"a = \"${b ?\nc : d}\"\n", "a = (b ?\nc : d)\n"},
      {"a = \"${(b) ?\nc : (d)}\"\n", "a = ((b) ?\nc : (d))\n"},
      {"a b /* c */ \"\\u0064\" {}\n", "a \"b\" \"d\" {}\n"},
      {"variable \"a\" { type = \"map\" }\n", "variable \"a\" { type = map(string) }\n"},
      {"variable \"a\" { type = set }\n", "variable \"a\" { type = set(any) }\n"},
      {"output \"a\" { type = \"map\" }\n", "output \"a\" { type = \"map\" }\n"},
  });
}

TEST(Format, RefusesWhatDoesNotParse) {
  Diagnostics diagnostics;
  EXPECT_FALSE(hcl::format_source(*source("a = [\n"), diagnostics));
  EXPECT_TRUE(diagnostics.has_errors());
}

}  // namespace
}  // namespace loam::test

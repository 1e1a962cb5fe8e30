#include "value/secret_texts.h"

#include <gtest/gtest.h>

namespace loam {
namespace {

TEST(SecretTexts, AreMaskedLineByLineAndInQuotes) {
  SecretTexts secrets;
  secrets.add(Value::tuple({Value::string("root"), Value::string("no"),
                            Value::string("first \"line\"\nsecond line")})
                  .marked(Marks::sensitive));
  secrets.add(Value::string("plain"));
  EXPECT_EQ(secrets.masked(R"(root chroot no plain "first \"line\"" xsecond line)"),
            R"x((sensitive value) chroot no plain "(sensitive value)" x(sensitive value))x");
}

TEST(SecretTexts, IncludeEphemeralParts) {
  SecretTexts secrets;
  secrets.add(
      Value::tuple({Value::string("open"), Value::string("lease").marked(Marks::ephemeral)}));
  EXPECT_EQ(secrets.masked("open lease"), "open (sensitive value)");
}

}  // namespace
}  // namespace loam

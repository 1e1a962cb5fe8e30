#include "hcl/write.h"

#include <gtest/gtest.h>

namespace loam::hcl {
namespace {

TEST(Write, QuotesAKeyThatWouldStartALoop) {
  const Value inner = Value::object({{"for", Value::string("5m")}, {"if", Value::string("up")}});
  EXPECT_EQ(write_literal(inner), "{\n  \"for\" = \"5m\"\n  if    = \"up\"\n}");
  EXPECT_EQ(write_literal(inner, ForKey::bare), "{\n  for = \"5m\"\n  if  = \"up\"\n}");
  EXPECT_EQ(write_assignments(inner), "for = \"5m\"\nif  = \"up\"\n");
}

}  // namespace
}  // namespace loam::hcl

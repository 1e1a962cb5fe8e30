#include <gtest/gtest.h>

#include "support/support.h"
#include "testing/check/import_rules.h"
#include "testing/mocks/made_up.h"
#include "testing/results.h"
#include "testing/test_file.h"
#include "value/convert.h"

namespace loam::testing {
namespace {

using Names = std::vector<std::string>;

Value constant(const std::string& text) {
  Diagnostics diagnostics;
  const hcl::File file = hcl::parse_expression(test::source(text), diagnostics);
  return hcl::evaluate_constant(*file.expression, diagnostics);
}

schema::BlockPtr machine_schema() {
  const Type address = Type::object({{"ip", Type::string()}, {"port", Type::number()}});
  const auto disk =
      schema::make_block({{.name = "id", .type = Type::string(), .computed = true},
                          {.name = "size", .type = Type::number(), .required = true}});
  return schema::make_block(
      {{.name = "id", .type = Type::string(), .computed = true},
       {.name = "zone", .type = Type::string(), .optional = true, .computed = true},
       {.name = "addresses", .type = Type::list(address), .computed = true}},
      {{.name = "disk", .block = disk}});
}

provider::ObjectReply made_up_machine(const std::string& zone, const std::string& given) {
  const schema::BlockPtr block = machine_schema();
  const Value config = constant("{id = null, addresses = null, zone = " + zone +
                                ", disk = [{id = null, size = 1}, {id = null, size = 2}]}");
  return make_up(*block, "machine", *convert(config, block->type), constant(given));
}

TEST(MadeUp, FillsOnlyWhatIsComputedAndUnset) {
  const Value machine = made_up_machine("\"north\"", "null").value;
  EXPECT_EQ(machine.type(), machine_schema()->type);
  EXPECT_EQ(machine.get("zone").as_string(), "north");
  EXPECT_EQ(machine.get("id").as_string().size(), 10U);
  EXPECT_NE(machine.get("id"), machine.get("disk").at(0).get("id"));
  EXPECT_TRUE(machine.get("addresses").is_present());
  EXPECT_EQ(machine, made_up_machine("\"north\"", "null").value);
}

TEST(MadeUp, CompletesPartialObjectsAndReachesEveryBlock) {
  const auto reply = made_up_machine("null", "{addresses = [{ip = 1}], disk = {id = \"d\"}}");
  EXPECT_TRUE(reply.problems.empty());
  EXPECT_EQ(reply.value.get("addresses").at(0).get("ip").as_string(), "1");
  EXPECT_TRUE(reply.value.get("addresses").at(0).get("port").is_present());
  EXPECT_EQ(reply.value.get("disk").at(1).get("id").as_string(), "d");
}

TEST(MadeUp, RefusesWhatTheConfigurationDecides) {
  for (const char* given : {"{zone = \"south\"}", "{disk = [{}]}", "{id = []}"}) {
    const auto reply = made_up_machine("\"north\"", given);
    ASSERT_EQ(reply.problems.size(), 1U) << given;
    EXPECT_EQ(reply.problems[0].diagnostic.code, "mock-value-invalid");
  }
}

TEST(MadeUp, RefusesANameThatTheSchemaLacks) {
  for (const char* given : {"{zome = \"south\"}", "{disk = {idd = \"d\"}}"}) {
    const auto reply = made_up_machine("null", given);
    ASSERT_FALSE(reply.problems.empty()) << given;
    EXPECT_EQ(reply.problems[0].diagnostic.code, "mock-field-unknown");
  }
}

TEST(ImportRules, FillsEachPlaceholderOnce) {
  Diagnostics diagnostics;
  const check::ImportRules rules({R"(box={"in":{a}/{b}/{a}{)"}, {}, diagnostics);
  const check::ImportId id = rules.id_of(*address::parse_instance("box.x", diagnostics),
                                         constant(R"({a = "{b}", b = 2})"));
  EXPECT_EQ(id.text, R"({"in":{b}/2/{b}{)");
}

TEST(TestFiles, ATofuFileHidesOnlyItsTwin) {
  EXPECT_EQ(
      test_file_names({".a.tftest.hcl", "a.tf", "a.tftest.hcl", "a.tftest.json", "a.tofutest.hcl"}),
      (Names{"a.tftest.json", "a.tofutest.hcl"}));
}

TEST(TestFiles, ARealProviderNeverReplacesAMock) {
  for (const char* text : {"provider \"a\" {}\nmock_provider \"a\" {}\n",
                           "mock_provider \"a\" {}\nprovider \"a\" {}\n"}) {
    Diagnostics diagnostics;
    const TestFile file = read_test_file(test::source(text, "tests/a.tftest.hcl"), diagnostics);
    EXPECT_TRUE(diagnostics.empty());
    EXPECT_TRUE(file.providers.at("a").mock) << text;
    EXPECT_EQ(file.key(), "test.tests.a");
  }
}

TEST(Summary, TakesTheWorstStatus) {
  const std::vector<FileResult> files{
      {"a", Status::skip, {{"x"}}},
      {"b", Status::error, {{"x", Status::pass}, {"y", Status::error}}}};
  EXPECT_EQ(Summary::of(files).headline(), "Failure!");
  EXPECT_EQ(Summary::of(files).counts(), " 1 passed, 1 failed, 1 skipped.");
  EXPECT_EQ(Summary::of({files.data(), 1}).counts(), "Executed 0 tests, 1 skipped.");
}

}  // namespace
}  // namespace loam::testing

#include <fmt/core.h>
#include <gtest/gtest.h>

#include "base/file.h"
#include "codegen/codegen.h"
#include "codegen/model/text.h"
#include "codegen/program/emitted.h"
#include "codegen/program/expression.h"
#include "hcl/parse.h"
#include "support/support.h"

namespace loam::codegen {
namespace {

std::string written(const std::string& value, Reading reading = Reading::templates) {
  JsonWriter out;
  write_value(out, JsonDocument::parse(value)->root(), reading);
  return out.take();
}

/// What the language makes of a value of the record, with `x` being "X".
Value evaluated(const std::string& value) {
  Diagnostics diagnostics;
  const hcl::File file =
      hcl::parse_json(test::source(fmt::format(R"({{"a": {}}})", written(value))), diagnostics);
  const hcl::Scope nothing;
  hcl::ChildScope scope(nothing);
  scope.bind("x", Value::string("X"));
  Value result =
      hcl::evaluate(*file.body->attributes(diagnostics).at(0).expression, scope, diagnostics);
  EXPECT_EQ(test::codes(diagnostics), test::Codes{}) << value;
  return result;
}

std::string emitted(const std::string& lines, Diagnostics& diagnostics) {
  ProgramSources sources("/nowhere");
  const Record record = read_record("{\"format\": 1}\n" + lines, sources, diagnostics);
  const std::string text = emitted_text(record, diagnostics);
  return text.empty() ? "" : JsonWriter().raw(text).take();
}

TEST(Expressions, AnyTextStaysText) {
  std::vector<std::string> texts{""};
  for (std::size_t i = 0; texts[i].size() < 4; ++i) {
    for (const char c : std::string_view("$%{}\\\"\n")) texts.push_back(texts[i] + c);
  }
  for (const std::string& text : texts) {
    const std::string alone = literal(text);
    const std::string joined =
        fmt::format(R"({{"text": [{0}, {{"name": ["x"]}}, {0}, {0}]}})", alone);
    const Value all = evaluated(fmt::format(
        R"([{0}, {1}, {{"index": [[{0}], 0]}}, {{"index": [[{1}], 0]}}, {{"object": {{{0}: 1}}}}])",
        alone, joined));
    ASSERT_EQ(all.at(0).as_string(), text);
    ASSERT_EQ(all.at(1).as_string(), fmt::format("{0}X{0}{0}", text));
    ASSERT_EQ(all.at(2).as_string(), text);
    ASSERT_EQ(all.at(3).as_string(), all.at(1).as_string());
    ASSERT_EQ(all.at(4).key(0), text);
  }
}

TEST(Expressions, KeepTheirMeaning) {
  EXPECT_EQ(evaluated(R"({"text": ["", 1]})").type(), Type::string());
  EXPECT_EQ(evaluated(R"({"text": [{"text": [1]}]})").type(), Type::string());
  EXPECT_EQ(written(R"({"binary": ["*", {"binary": ["+", 1, 2]}, -3]})"),
            R"x("${((1 + 2) * -3)}")x");
  EXPECT_EQ(written(R"({"attr": [{"name": ["x"]}, "a b"]})"), R"("${x[\"a b\"]}")");
  EXPECT_EQ(written(R"("a\r")"), R"("${\"a\\r\"}")");
  EXPECT_EQ(written(R"("\ufeffa")"), R"("${\"\\ufeffa\"}")");
  EXPECT_EQ(written("123456789012345678901234567890"), "123456789012345678901234567890");
  EXPECT_EQ(written(R"(["${a}"])", Reading::constant), R"(["${a}"])");
  EXPECT_EQ(written(R"({"attr": [{"name": ["self"]}, "tags"]})", Reading::address), R"("tags")");
}

TEST(Emitting, DoesNotShowTheOrderOfCalls) {
  const std::string a = R"({"block": "locals", "arguments": {"a": {"object": {"y": 1, "x": 2}}}})";
  const std::string b = R"({"block": "locals", "arguments": {"b": null}})";
  Diagnostics diagnostics;
  EXPECT_EQ(emitted(a + "\n" + b, diagnostics), emitted(b + "\n" + a, diagnostics));
  EXPECT_TRUE(emitted(a, diagnostics).ends_with(R"("locals":[{"a":{"x":2,"y":1}}]})"));
}

TEST(Emitting, EscapesArgumentsThatAreNamedLikeMetaArguments) {
  Diagnostics diagnostics;
  EXPECT_TRUE(
      emitted(R"({"block": "data", "labels": ["a", "b"], "arguments": {"count": 1}})", diagnostics)
          .ends_with(R"({"b":{"_":{"count":1}}}}})"));
}

TEST(Emitting, RefusesWhatCannotBeWritten) {
  const std::string declared = R"({"block": "module", "labels": ["a"], "meta": {"count": 1}})"
                               "\n";
  for (const auto& [lines, code] : std::vector<std::pair<std::string, std::string>>{
           {R"({"format": 2})", "unreadable-program-record"},
           {"{", "unreadable-program-record"},
           {R"({"block": "novelty"})", "invalid-declaration"},
           {R"({"block": "locals", "arguments": {"a b": 1}})", "invalid-declaration"},
           {R"({"block": "locals", "arguments": {"a": {"attr": []}}})", "invalid-declaration"},
           {R"({"block": "locals", "arguments": {"a": {}}})", "invalid-declaration"},
           {R"({"block": "variable", "labels": ["a"], "meta": {"default": {"name": ["x"]}}})",
            "invalid-declaration"},
           {R"({"repeat": {"name": ["var", "a"]}})", "invalid-declaration"},
           {declared + R"({"repeat": {"name": ["module", "a"]}})", "invalid-declaration"},
           {declared + declared, "duplicate-declaration"}}) {
    Diagnostics diagnostics;
    emitted(lines, diagnostics);
    EXPECT_EQ(test::codes(diagnostics), test::Codes{code}) << lines;
  }
}

TEST(Emitting, RefusesTheIndexOfAnotherRepetition) {
  const auto repeated_as = [](int number) {
    Diagnostics diagnostics;
    emitted(
        R"({"block": "module", "labels": ["a"], "arguments": {"repetition": 7, "x": {"object": )"
        R"({"repetition": 7, "y": [{"text": [{"name": ["each", "key"], "repetition": 1}]}]}}}})"
        "\n" +
            fmt::format(R"({{"repeat": {{"name": ["module", "a"]}}, "repetition": {}}})", number),
        diagnostics);
    return test::codes(diagnostics);
  };
  EXPECT_EQ(repeated_as(1), test::Codes{});
  EXPECT_EQ(repeated_as(2), test::Codes{"invalid-declaration"});
}

TEST(Running, ReadsARecordOfVersion1) {
  const test::TemporaryDirectory folder;
  for (const std::string name : {"loam.hcl", "record.jsonl"}) {
    folder.write(name, read_file(CODEGEN_FIXTURES "/version-1/" + name));
  }
  project::Options options{.directory = folder.path(),
                           .environment = {{{"PATH", "/usr/bin:/bin"}}}};
  Diagnostics diagnostics;
  EXPECT_TRUE(run_program(options, Cancellation(), diagnostics).value().changed);
  EXPECT_FALSE(run_program(options, Cancellation(), diagnostics).value().changed);
  EXPECT_EQ(options.inputs.at("key").as_string(), "hunter2");
  EXPECT_TRUE(JsonWriter()
                  .raw(folder.read("program.tf.json"))
                  .text()
                  .ends_with(R"("variable":{"key":{"sensitive":true,"type":"string"}},)"
                             R"("resource":{"test_file":{"a":{"//":"loam.hcl:3","count":2,)"
                             R"("path":"n${count.index}","dynamic":{"rule":[{"for_each":[1],)"
                             R"("iterator":"each_1","content":{"port":"${each_1.value}"}}]},)"
                             R"("lifecycle":{"prevent_destroy":true}}}}})"));
}

TEST(Places, LeadFromTheEmittedFileToTheArgument) {
  const test::TemporaryDirectory folder;
  folder.write("main.ts",
               "// A network.\nvpc(\"a\", {\n  tags: { cidrBlock: 1 },\n  cidrBlock: 2,\n});\n");
  ProgramSources sources(folder.path());
  Diagnostics diagnostics;
  const Record record = read_record(
      "{\"format\": 1}\n"
      R"({"block": "resource", "labels": ["vpc", "a"], "at": [["main.ts", 2]], )"
      R"("arguments": {"cidr_block": 2, "unnamed": 3}})",
      sources, diagnostics);
  const SourcePtr file = test::source(emitted_text(record, diagnostics), "program.tf.json");
  const auto range_at = [&](std::string_view text) {
    const auto offset = static_cast<std::uint32_t>(file->text().find(text));
    return Range{file.get(), offset, offset + 1};
  };
  EXPECT_EQ(program_place(folder.path(), range_at("cidr_block"))->range.place(), "main.ts:4");
  EXPECT_EQ(program_place(folder.path(), range_at("unnamed"))->range.place(), "main.ts:2");
  EXPECT_EQ(program_place(folder.path(), range_at("vpc"))->range.place(), "main.ts:2");
  EXPECT_FALSE(program_place("/nowhere", range_at("vpc")));

  Diagnostic diagnostic{.detail = "See " + range_at("cidr_block").place() + "."};
  point_at_program(folder.path(), diagnostic.at(range_at("unnamed")));
  EXPECT_EQ(diagnostic.detail, "See main.ts:4.");
}

TEST(Places, AreFoundInTheOutputOfEachToolchain) {
  const test::TemporaryDirectory folder;
  for (const char* name : {"main", "sdk/loam-sdk.json", "sdk/a/b", "node_modules/c"})
    folder.write(name, "");
  ProgramSources sources(folder.path());
  for (const std::string& output : std::vector<std::string>{
           "  File \"main\", line 1\n  File \"main\", line 7, in f\n  File \"sdk/a/b\", line 2",
           "# example.com/infra\n./main:7:2: undefined: x", "main(7,3): error TS2339",
           fmt::format("at f ({0}/node_modules/c:1:1)\nat g (file://{0}/main:7:1)",
                       folder.path())}) {
    EXPECT_EQ(sources.blamed_in(output).text(), "main:7") << output;
  }
}

}  // namespace
}  // namespace loam::codegen

#include <fmt/core.h>
#include <gtest/gtest.h>

#include <atomic>
#include <cstdlib>

#include "base/file.h"
#include "base/strings.h"
#include "base/thread.h"
#include "functions/declaration.h"
#include "functions/examples.h"
#include "hcl/parse.h"
#include "hcl/type_constraint.h"
#include "support/support.h"

namespace loam::test {
namespace {

TEST(Library, FindsFunctionsWithAndWithoutTheCoreNamespace) {
  const functions::Library library({});
  ASSERT_NE(library.find("upper"), nullptr);
  EXPECT_EQ(library.find("core::upper"), library.find("upper"));
  EXPECT_EQ(library.find("core::core::upper"), nullptr);
  EXPECT_EQ(library.all().size(), 121U);
}

TEST(Library, SaysWhyThereIsNoFunction) {
  const functions::Library library({});
  Diagnostics diagnostics;
  for (const char* name : {"lenght", "core::nothing", "provider::aws::arn_parse", "std::upper"}) {
    EXPECT_EQ(library.require(name, {}, diagnostics), nullptr);
  }
  EXPECT_EQ(codes(diagnostics), (Codes{"unknown-function", "unknown-function", "unknown-function",
                                       "unknown-function-namespace"}));
  EXPECT_EQ(diagnostics.begin()->remedy, "Did you mean \"length\"?");
}

TEST(Library, NamesTheSuccessorsOfRetiredFunctions) {
  EXPECT_NE(complaint("list(1, 2)").find("tolist"), std::string::npos);
  EXPECT_NE(complaint(R"(map("k", 2))").find("tomap"), std::string::npos);
}

TEST(Library, OnlyTheConsoleHasType) {
  EXPECT_EQ(outcome("type(1)"), "Call to unknown function");
  expect_examples(
      {
          {"type(some_list)", R"x("list(string)")x"},
          {"type(null)", R"("dynamic")"},
          {"type({ on = [true], none = {} })",
           R"x("object({\n    none: object({}),\n    on: tuple([\n        bool,\n    ]),\n})")x"},
      },
      {.console = true});
}

TEST(Library, ServesManyThreadsFromItsFirstUse) {
  const functions::Library library({});
  Diagnostics diagnostics;
  const hcl::File file = hcl::parse_expression(
      source(R"x(templatestring("$${n}!", { n = regex("[0-9]+", "node-42") }))x"), diagnostics);
  std::atomic<int> right = 0;
  parallel_for(200, [&](std::size_t) {
    Diagnostics own;
    const Value value = hcl::evaluate(*file.expression, functions::FunctionScope(library), own);
    if (value.as_string() == "42!") ++right;
  });
  EXPECT_EQ(right, 200);
}

/// Calls each function with each sample in every place. Any answer will do, unless it is an
/// exception or holds the sensitive text in the open.
TEST(Library, NoFunctionThrowsOrShowsASecret) {
  const TemporaryDirectory directory;
  const functions::Context context{.base_directory = directory.path(), .pure = true};
  const functions::Library library(context);
  for (const hcl::Function* function : library.all()) {
    if (function->name == "nonsensitive") continue;
    for (const char* sample : {R"(sensitive("hunter2"))", R"x(sensitive("(hunter2 %z $${"))x",
                               R"([sensitive("hunter2")])", "sensitive({ hunter2 = [] })", "[]",
                               "{}", "[null]", "-1", "1 / 0", "some_tuple"}) {
      const std::size_t count = function->parameters.size() + (function->variadic ? 2 : 0);
      const std::string call = fmt::format("{}({})", function->name,
                                           join(std::vector<std::string>(count, sample), ", "));
      Diagnostics diagnostics;
      const Value value = evaluate_call(call, context, diagnostics);
      for (const Diagnostic& problem : diagnostics) {
        EXPECT_EQ(problem.detail.find("hunter2"), std::string::npos) << call << problem.detail;
      }
      if (value.deep_marks() != Marks::none) continue;
      EXPECT_EQ(outcome(call, context).find("hunter2"), std::string::npos) << call;
    }
  }
}

TEST(Library, RefusesRunawayResults) {
  for (const char* expression : {
           "setproduct(range(1000), range(1000), range(1000))",
           R"(format("%999999999999s", ""))",
           R"(format("%.99999999f", 1))",
           R"(indent(9999999999, "\n"))",
           R"(jsonencode([for s in [format("%999999s", "")] : [for i in range(999) : s]]))",
           R"(replace(format("%99999s", ""), " ", format("%99999s", "")))",
           R"(replace(format("%9999s", ""), "/ /", format("%99999s", "")))",
           R"(join(format("%999999s", ""), range(1000)))",
           R"(yamldecode(join("\n", concat(["l0: &l0 [1]"],
                [for i in range(40) : "l${i + 1}: &l${i + 1} [*l${i}, *l${i}]"]))))",
       }) {
    EXPECT_EQ(outcome(expression), bad_call) << expression;
  }
}

std::string signature(const hcl::Function& function) {
  std::vector<std::string> parameters;
  const auto add = [&](const hcl::Parameter& parameter, const char* more) {
    parameters.push_back(parameter.name + more + " " + hcl::type_text(parameter.type));
  };
  for (const hcl::Parameter& parameter : function.parameters) add(parameter, "");
  if (function.variadic) add(*function.variadic, "...");
  return fmt::format("{}({})", function.name, join(parameters, ", "));
}

std::string reference_tables() {
  const functions::Library library({});
  std::string text;
  for (const functions::Family& family : library.families()) {
    text +=
        fmt::format("\n## {}\n\n| Function | Result | Meaning |\n|---|---|---|\n", family.title);
    for (const hcl::Function* function : library.all()) {
      for (const hcl::Function& member : family.functions) {
        if (&member != function) continue;
        text += fmt::format("| `{}` | `{}` | {} |\n", signature(member),
                            hcl::type_text(member.returns), member.description);
      }
    }
  }
  return text;
}

TEST(Library, TheManualIsCurrent) {
  const std::string_view marker = "<!-- The rest is generated: LOAM_UPDATE=1 functions_test -->\n";
  const std::string manual = read_file(LOAM_FUNCTIONS_MANUAL);
  ASSERT_NE(manual.find(marker), std::string::npos);
  const std::string wanted =
      manual.substr(0, manual.find(marker) + marker.size()) + reference_tables();
  if (std::getenv("LOAM_UPDATE") != nullptr) replace_file(LOAM_FUNCTIONS_MANUAL, wanted);
  EXPECT_EQ(read_file(LOAM_FUNCTIONS_MANUAL), wanted);
}

}  // namespace
}  // namespace loam::test

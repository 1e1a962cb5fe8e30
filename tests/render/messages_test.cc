#include <gtest/gtest.h>

#include <future>

#include "base/strings.h"
#include "render/diagnostics.h"
#include "render/run_view.h"
#include "render/text.h"
#include "render/value.h"
#include "samples.h"
#include "support/support.h"

namespace loam::render {
namespace {

using event::Kind;
using plan::Action;

TEST(Text, ColoursOnlyKnownTagsAndNeverArguments) {
  EXPECT_EQ(colorize("[bold]a[0]", true), "\x1b[1ma[0]\x1b[0m");
  EXPECT_EQ(colorize("[bold]a[0]", false), "a[0]");
  EXPECT_EQ(styled(false, "[red]{}", "[red]{}"), "[red]{}");
  EXPECT_EQ(printable("a\x1b\tb\x7f"), "a␛\tb␡");
  EXPECT_EQ(wrap("one two three\n  stays as it is", 9), "one two\nthree\n  stays as it is");
}

Diagnostic sample_error() {
  const SourcePtr file = test::source("locals {\n  a = var.n + 1\n}\n");
  Diagnostic diagnostic{.code = "sample", .summary = "Bad sum", .address = "local.a"};
  diagnostic.at({file.get(), 15, 20}).because("It is null.").fix("Set it.");
  diagnostic.values = {{"var.n", "is null"}};
  diagnostic.trace = {"in module.m"};
  return diagnostic;
}

TEST(DiagnosticText, ShowsPlaceValuesCauseFixAndCode) {
  EXPECT_EQ(diagnostic_text(sample_error(), {}), R"(
Error: Bad sum

  with local.a,
  on main.tf line 2, in locals:
   2:   a = var.n + 1
    ├────────────────
    │ var.n is null

It is null.

  in module.m

Fix: Set it.

Code: sample
)");
  const std::string coloured = diagnostic_text(sample_error(), {.color = true});
  EXPECT_TRUE(coloured.starts_with("\x1b[31m╷"));
  EXPECT_HOLDS(coloured, "a = \x1b[4mvar.n\x1b[0m + 1");
}

TEST(DiagnosticText, CopesWithTheEndOfAFileAndHugeLines) {
  for (const std::string& text : {std::string(), std::string("a\r\n"), std::string(99'999, 'x')}) {
    const SourcePtr file = test::source(text);
    const auto end = static_cast<std::uint32_t>(text.size());
    const std::string shown = diagnostic_text(Diagnostic{}.at({file.get(), end, end}), {});
    EXPECT_HOLDS(shown, "on main.tf line");
    EXPECT_LT(shown.size(), 400U);
  }
}

TEST(DiagnosticText, FoldsWarningsAndSendsErrorsApart) {
  Diagnostics diagnostics;
  const SourcePtr file = test::source("a\nb\nc\n");
  for (const std::uint32_t at : {0U, 2U, 4U}) {
    diagnostics.add({.severity = Severity::warning, .summary = "Old"}).at({file.get(), at, at + 1});
  }
  const auto printed = [&](const Options& options) {
    Captured captured;
    print_diagnostics(diagnostics, options, captured.streams());
    return captured;
  };
  EXPECT_HOLDS(printed({}).out, "(and 2 more similar warnings elsewhere)");
  EXPECT_HOLDS(printed({.consolidate_warnings = false}).out, "line 3");
  EXPECT_HOLDS(printed({.compact_warnings = true}).out, "- Old\n  on main.tf line 1 (and 2 more)");
  diagnostics.add(sample_error());
  EXPECT_HOLDS(printed({.compact_warnings = true}).out, "Warning: Old");
  EXPECT_HOLDS(printed({}).err, "Error: Bad sum");
}

TEST(DiagnosticJson, HasRangeAndSnippet) {
  Diagnostics diagnostics;
  diagnostics.add(sample_error());
  const auto document = JsonDocument::parse(validation_json(diagnostics));
  EXPECT_FALSE(document->root()["valid"].is_true());
  EXPECT_EQ(document->root()["error_count"].text(), "1");
  const Json& first = document->root()["diagnostics"].children()[0];
  EXPECT_EQ(JsonWriter().copy(first["range"]["start"]).take(),
            R"({"line":2,"column":7,"byte":15})");
  EXPECT_EQ(JsonWriter().copy(first["snippet"]).take(),
            R"({"context":"locals","code":"  a = var.n + 1","start_line":2,)"
            R"("highlight_start_offset":6,"highlight_end_offset":11,)"
            R"("values":[{"traversal":"var.n","statement":"is null"}]})");
}

TEST(ValueText, ReadsBackAsTheSameType) {
  EXPECT_EQ(value_text(value_of(R"({a = [1.5, unknown, secret], b = "x\nEOT", c = {}})")), R"({
  "a" = [
    1.5,
    (known after apply),
    (sensitive value),
  ]
  "b" = <<-EOT_
  x
  EOT
  EOT_
  "c" = {}
})");
  EXPECT_EQ(value_text(Value::set(Type::string(), {})), "toset([])");
  EXPECT_EQ(value_text(Value::null(Type::number())), "tonumber(null)");
  EXPECT_EQ(value_text(Value::null(Type::list(Type::string()))), "tolist(null) /* of string */");
}

TEST(OutputReport, PrintsEachFormOrSaysWhyNot) {
  using enum OutputFormat;
  const Outputs outputs{{"list", {value_of("[1]")}}, {"pin", {value_of(R"("12")"), true}}};
  struct Case {
    Outputs outputs;
    std::string name;
    OutputFormat format;
    std::string printed;
    test::Codes codes;
  };
  for (const Case& each : std::vector<Case>{
           {outputs, "", text, "list = [\n  1,\n]\npin = <sensitive>\n"},
           {outputs, "pin", text, "\"12\"\n"},
           {outputs, "pin", raw, "12"},
           {outputs, "list", json, "[1]\n"},
           {{}, "", json, "{}\n"},
           {{}, "", text, "", {"no-outputs"}},
           {outputs, "list", raw, "", {"output-not-raw"}},
           {outputs, "", raw, "", {"output-not-raw"}},
           {outputs, "lost", text, "", {"output-not-found"}},
       }) {
    Diagnostics diagnostics;
    EXPECT_EQ(output_report(each.outputs, each.name, each.format, {}, diagnostics), each.printed);
    EXPECT_EQ(test::codes(diagnostics), each.codes);
  }
}

void replace_a_box(RunView& view) {
  const address::Instance box = instance_at("shop_box.a");
  view.report({Kind::apply_start, box, {}, Action::create});
  view.report(
      {.kind = Kind::provision_output, .address = box, .provisioner = "sh", .text = "hi \n\n"});
  view.report({Kind::apply_complete, box, {}, Action::create, value_of("{id = secret}")});
  view.report({Kind::apply_start, box, "0a1b2c3d", Action::destroy, value_of(R"({name = "n"})")});
  view.report({Kind::apply_errored, box, "0a1b2c3d", Action::destroy});
  view.report({Kind::forget_complete, box});
  view.summary(false);
}

TEST(HumanView, ReportsProgressAndCountsWhatSucceeded) {
  Captured captured;
  replace_a_box(*make_human_view({}, captured.streams()));
  EXPECT_HOLDS(captured.out,
               "shop_box.a: Creating...\nshop_box.a (sh): hi\n"
               "shop_box.a: Creation complete after ");
  EXPECT_HOLDS(captured.out,
               " [id=<sensitive>]\nshop_box.a (deposed object 0a1b2c3d): Destroying... [name=n]\n");

  Captured concise;
  replace_a_box(*make_human_view({.color = true, .concise = true}, concise.streams()));
  EXPECT_EQ(concise.out,
            "\x1b[0m\x1b[1m\x1b[32m\nApply complete! Resources: 1 added, 0 changed, 0 destroyed, "
            "1 forgotten.\n\x1b[0m");
}

TEST(HumanView, MentionsASlowOperationAgain) {
  std::promise<std::string> reminder;
  int lines = 0;
  const auto out = [&](std::string_view text) {
    if (text.find("Still") != std::string_view::npos && ++lines == 1) {
      reminder.set_value(std::string(text));
    }
  };
  const auto view = make_human_view({}, {out, out}, std::chrono::milliseconds(1));
  const address::Instance box = instance_at("shop_box.a");
  view->report({Kind::apply_start, box, {}, Action::update, value_of(R"({id = "7"})")});
  EXPECT_HOLDS(reminder.get_future().get(), "shop_box.a: Still modifying... [id=7, ");
}

TEST(JsonView, WritesOneEventALine) {
  Captured captured;
  const auto view = make_json_view(captured.streams());
  plan::Change change = change_of(Action::delete_then_create, "{}", "{}");
  change.reason = plan::Reason::replace_because_tainted;
  view->plan(plan_of({change, change_of(Action::no_op, "{}", "{}", "shop_box.b")}));
  replace_a_box(*view);
  view->outputs({{"pin", {value_of(R"("hush")"), true}}});
  view->interrupted(false);

  std::vector<std::string> types;
  for (const std::string_view line : split(trim(captured.out), '\n')) {
    types.emplace_back(JsonDocument::parse(line)->root()["type"].text());
  }
  EXPECT_EQ(join(types, " "),
            "version planned_change change_summary apply_start provision_progress apply_complete "
            "apply_start apply_errored change_summary outputs log");
  EXPECT_HOLDS(captured.out, R"("action":"replace","reason":"tainted")");
  EXPECT_LACKS(captured.out, "hush");
  EXPECT_EQ(captured.err, "");
}

TEST(DiagnosticPlace, CannotSteerTheTerminal) {
  const auto file =
      std::make_shared<SourceFile>("\x1b[2J.tf", "module \"\x1b[2J\" {\n  a = 1\n}\n");
  Diagnostics diagnostics;
  const std::string text =
      diagnostic_text(diagnostics.error("sample"_code, "Wrong").at({file.get(), 18, 19}), {});
  EXPECT_HOLDS(text, "on ␛[2J.tf line 2, in module");
  EXPECT_LACKS(text, "\x1b");
}

}  // namespace
}  // namespace loam::render

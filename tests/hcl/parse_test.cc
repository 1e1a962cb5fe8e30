#include "hcl/parse.h"

#include <gtest/gtest.h>

#include "base/limits.h"
#include "base/strings.h"
#include "evaluation.h"
#include "support/support.h"

namespace loam::test {
namespace {

Diagnostics syntax_errors(const std::string& text, const std::string& name = "main.tf") {
  Diagnostics diagnostics;
  const hcl::File file = hcl::parse_file(source(text, name), diagnostics);
  EXPECT_NE(file.body, nullptr);
  return diagnostics;
}

struct Slip {
  const char* text;
  const char* code;
  const char* subject;
};

TEST(NativeSyntax, OneSlipGivesOneError) {
  for (const Slip& slip : std::initializer_list<Slip>{
           {"a = *", "invalid-expression", "*"},
           {"a = 10.0.0.1", "invalid-number", "10.0.0.1"},
           {"a = (b c)", "unbalanced-parentheses", "c"},
           {"a = [b ? c]", "missing-false-result", "]"},
           {"a = [b c]", "missing-item-separator", "c"},
           {"a = [b", "unclosed-tuple", "["},
           {"a = { b c }", "missing-object-value", "c"},
           {"a = { b = c d = e }", "missing-attribute-separator", "d"},
           {"a = { b = c", "unclosed-object", "{"},
           {"a = [for b c]", "invalid-for", "c"},
           {"a = { for b in c : d }", "invalid-for", "d"},
           {"a = f(b c)", "missing-argument-separator", "c"},
           {"a = f(b..., c)", "expansion-not-last", "..."},
           {"a = f(b", "unclosed-call", "f("},
           {"a = p::(b)", "invalid-function-name", "("},
           {"a = b.[0]", "invalid-attribute-name", "["},
           {"a = b.1.2", "chained-legacy-index", "1.2"},
           {"a = b.*.c.*", "nested-splat", "*"},
           {"a = b[c d e]", "unclosed-index", "]"},
           {R"(a = "C:\Windows")", "invalid-escape", "\\W"},
           {R"(a = "\u12x")", "invalid-escape", "\\u12"},
           {R"(a = "${b c}")", "unclosed-sequence", "c"},
           {R"(a = "%{ fi }")", "invalid-directive", "fi"},
           {R"(a = "%{ if b }")", "unclosed-directive", "\""},
           {R"(a = "%{ endfor }")", "unexpected-directive", "%{ endfor }"},
           {"a = <<END\nb\n", "unclosed-string", ""},
           {"a = 1 b = 2\n", "missing-newline", "b"},
           {"a {\n} b\n", "missing-newline", "b"},
           {"a = 1\na = 2\n", "repeated-argument", "a"},
           {"a\nb = 1\n", "expected-item", "a"},
           {"\"a\" = 1\n", "quoted-argument-name", "\""},
           {"a {\n b {\n}\n", "unclosed-block", "{"},
           {"a b = {\n}\n", "invalid-block-header", "="},
           {"a \"${b}\" {}\n", "template-in-label", "${"},
           {"a { b {} }\n", "block-in-one-line-block", "b {"},
           {"a { b = 1, c = 2 }\n", "invalid-one-line-block", ","},
       }) {
    const Diagnostics errors = syntax_errors(slip.text);
    ASSERT_EQ(codes(errors), Codes{slip.code}) << slip.text;
    EXPECT_EQ(errors.begin()->range.text(), slip.subject) << slip.text;
    EXPECT_FALSE(errors.begin()->remedy.empty()) << slip.text;
  }
}

TEST(NativeSyntax, NamesTheCauseOfStrangeText) {
  for (const Slip& slip : std::initializer_list<Slip>{
           {"a = \u201Cb\u201D\n", "invalid-character", "curly"},
           {"a =\u00A01\n", "invalid-character", "non-breaking"},
           {"a = 'b'\n", "invalid-character", "Single quotes"},
           {"a = b | c\n", "unsupported-operator", "bitwise"},
           {"a = \"b\n", "multi-line-string", "must end on the line"},
           {"a \"b", "unclosed-label", "label"},
           {"a = 1\n>>>>>>> theirs\n", "expected-item", "merge conflict"},
       }) {
    const Diagnostics errors = syntax_errors(slip.text);
    ASSERT_FALSE(errors.empty()) << slip.text;
    EXPECT_EQ(errors.begin()->code, slip.code) << slip.text;
    EXPECT_NE(errors.begin()->detail.find(slip.subject), std::string::npos) << slip.text;
  }
}

TEST(NativeSyntax, HasLimits) {
  EXPECT_EQ(codes(syntax_errors(repeated("a {\n", 2 * limits::nesting))),
            Codes{"nesting-too-deep"});
  EXPECT_EQ(codes(syntax_errors(std::string(limits::source_bytes / 2, '\n'))),
            Codes{"too-many-tokens"});
  EXPECT_LE(syntax_errors(repeated("@\n", 5000)).size(), 200);
}

TEST(NativeSyntax, FindsRepeatsAmongManyArguments) {
  std::string text;
  for (int i = 0; i < 200; ++i) text += "a" + std::to_string(i) + " = 1\n";
  EXPECT_EQ(codes(syntax_errors(text + "a3 = 2\na199 = 2\n")), Codes(2, "repeated-argument"));
}

const hcl::BodyRules& server_rules() {
  static const hcl::BodyRules rules{{{"name", true}, {"size"}}, {{"disk", {"role"}}}};
  return rules;
}

/// What the rules find, on one line; or the codes of the errors.
std::string read_server(const std::string& text, const std::string& name) {
  Diagnostics diagnostics;
  const hcl::File file = hcl::parse_file(source(text, name), diagnostics);
  const hcl::Content content = file.body->content(server_rules(), diagnostics);
  std::vector<std::string> found;
  const auto add = [&](const std::string& prefix, const std::vector<hcl::Attribute>& attributes) {
    for (const hcl::Attribute& attribute : attributes) {
      found.push_back(prefix + attribute.name + "=" +
                      sketch(hcl::evaluate(*attribute.expression, Names(), diagnostics)));
    }
  };
  add("", content.attributes);
  for (const hcl::Block& block : content.blocks) {
    add(block.labels.at(0) + ".", block.body->attributes(diagnostics));
  }
  return join(diagnostics.empty() ? found : codes(diagnostics), " ");
}

TEST(Body, Native) {
  const auto read = [](const std::string& text) { return read_server(text, "main.tf"); };
  EXPECT_EQ(read("name = 1 # c\r\ndisk /* c */ os { gb = 2 }\ndisk \"tmp\" {\n gb = 3\n}"),
            "name=1 os.gb=2 tmp.gb=3");
  EXPECT_EQ(read("name = <<END\nx\nEND"), "name='x\n'");
  EXPECT_EQ(read(""), "missing-argument");
  EXPECT_EQ(read("name = 1\nsise = 2"), "unsupported-argument");
  EXPECT_EQ(read("name = 1\nsize {}"), "unsupported-block");
  EXPECT_EQ(read("name = 1\ndisk {}"), "missing-label");
  EXPECT_EQ(read("name = 1\ndisk a b {}"), "extra-label");
  EXPECT_EQ(read("name = 1\ndisk a {\nb {}\n}"), "unexpected-block");
}

TEST(Body, Json) {
  const auto read = [](const std::string& text) { return read_server(text, "main.tf.json"); };
  EXPECT_EQ(read(R"({"//": 0, "name": "${v.list}", "disk": {"os": [{"gb": 2e0}, {"gb": null}]}})"),
            "name=list['b', 'a'] os.gb=2 os.gb=null");
  EXPECT_EQ(read(R"([{"name": {"${1 + 1}": "\u00e4$${x}"}}, {"size": [true]}])"),
            "name={2 = 'ä${x}'} size=[true]");
  EXPECT_EQ(read(R"({"name": 1, "nmae": 2})"), "unsupported-json-property");
  EXPECT_EQ(read(R"({"name": 1, "name": 2})"), "repeated-json-argument");
  EXPECT_EQ(read(R"({"name": {"a": 1, "a": 2}})"), "repeated-json-key");
  EXPECT_EQ(read(R"({"name": 1, "disk": {}})"), "missing-json-label");
  EXPECT_EQ(read(R"({"name": 1, "disk": {"os": 2}})"), "wrong-json-type");
  EXPECT_EQ(read(R"({"name": "${"})"), "invalid-expression");
}

TEST(Body, PartialContentLeavesTheRest) {
  for (const SourcePtr& input : {source("name = 1\nother = u.str\n"),
                                 source(R"({"name": 1, "other": "${u.str}"})", "a.json")}) {
    Diagnostics diagnostics;
    const hcl::File file = hcl::parse_file(input, diagnostics);
    const hcl::BodyPtr rest = file.body->partial_content(server_rules(), diagnostics).rest;
    ASSERT_EQ(rest->attributes(diagnostics).size(), 1);
    hcl::Uses uses;
    rest->collect_uses(uses);
    EXPECT_EQ(uses.traversals.at(0)->range().text(), "u.str");
    EXPECT_TRUE(rest->partial_content({{{"other"}}}, diagnostics).rest->empty());
    EXPECT_TRUE(diagnostics.empty());
  }
}

TEST(JsonSyntax, RefusesWhatIsNotJson) {
  for (const char* text :
       {"", "{", "[1,]", "{\"a\":1,}", "{\"a\" 1}", "{1:2}", "[1 2]", "[1}", "[01]", "[1.]", "[+1]",
        "[True]", "[\"a\nb\"]", R"(["\q"])", "{} {}", "// c\n{}"}) {
    EXPECT_EQ(codes(syntax_errors(text, "a.json")), Codes{"invalid-json-syntax"}) << text;
  }
  EXPECT_EQ(codes(syntax_errors("7", "a.json")), Codes{"json-root-not-object"});
  EXPECT_EQ(codes(syntax_errors(repeated("[", 5000), "a.json")), Codes{"nesting-too-deep"});
}

TEST(JsonSyntax, StringsAreTextOrCodeAsTheyAreUsed) {
  Diagnostics diagnostics;
  const hcl::File file = hcl::parse_file(
      source(R"json({"a": "${x}", "b": "m.n[0]", "c": "list(any)"})json", "a.json"), diagnostics);
  const std::vector<hcl::Attribute> all = file.body->attributes(diagnostics);
  EXPECT_EQ(sketch(hcl::evaluate_constant(*all[0].expression, diagnostics)), "'${x}'");
  EXPECT_EQ(hcl::as_traversal(*all[0].expression), nullptr);
  EXPECT_EQ(hcl::as_traversal(*all[1].expression)->text(), "m.n[0]");
  EXPECT_EQ(hcl::as_keyword(*hcl::as_call(*all[2].expression)->arguments.at(0)), "any");
  EXPECT_FALSE(hcl::as_quoted(*all[1].expression));
  EXPECT_TRUE(hcl::is_json(*all[1].expression));
}

TEST(Expression, UsesLeaveOutBoundNamesAndKeys) {
  Diagnostics diagnostics;
  const hcl::File file = hcl::parse_expression(
      source(R"([[for x in x.a["k"] : { key = p::f(x, b.c[d].e, true) }], x])"), diagnostics);
  hcl::Uses uses;
  hcl::collect_uses(*file.expression, uses);
  std::vector<std::string> texts;
  texts.reserve(uses.traversals.size());
  for (const hcl::Traversal* traversal : uses.traversals) texts.push_back(traversal->text());
  EXPECT_EQ(join(texts, " "), R"(x.a["k"] b.c d x)");
  EXPECT_EQ(uses.functions.at(0).name, "p::f");
}

TEST(Expression, ShapesCanBeReadWithoutEvaluating) {
  Diagnostics diagnostics;
  const hcl::File file =
      hcl::parse_expression(source(R"({ a.b = [m[k].n, "text", null, m[*].n] })"), diagnostics);
  const hcl::Pair pair = hcl::as_map(*file.expression)->at(0);
  const std::vector<const hcl::Expression*> items = *hcl::as_list(*pair.value);
  EXPECT_EQ(hcl::as_traversal(*pair.key)->text(), "a.b");
  EXPECT_EQ(hcl::as_keyword(*hcl::as_access(*items[0])->at(1).key), "k");
  EXPECT_EQ(hcl::as_quoted(*items[1]), "text");
  EXPECT_EQ(hcl::as_keyword(*items[2]), "null");
  EXPECT_FALSE(hcl::as_access(*items[3]));
  EXPECT_EQ(outcome("1 2"), "extra-characters");
}

TEST(Parse, TemplateFilesAndAddresses) {
  Diagnostics diagnostics;
  const hcl::File file = hcl::parse_template(source("\"\\n\" ${1 ~}\n  x"), diagnostics);
  EXPECT_EQ(sketch(hcl::evaluate_constant(*file.expression, diagnostics)), "'\"\\n\" 1  x'");
  EXPECT_EQ(hcl::parse_traversal(source(R"(a ["b\n"].c[2])"), diagnostics)->text(),
            R"(a["b\n"].c[2])");
  for (const char* text : {"", "a.", "a[b]", "a[1", "a.0", "a b", "a[*]", "a[\"${b}\"]"}) {
    Diagnostics errors;
    EXPECT_FALSE(hcl::parse_traversal(source(text), errors)) << text;
    EXPECT_EQ(codes(errors), Codes{"invalid-traversal"}) << text;
  }
}

TEST(Parse, FindsTheEnclosingBlockOfManyPlacesInOneFile) {
  constexpr int count = 20'000;
  std::string native;
  std::string json = "{";
  for (int i = 0; i < count; ++i) {
    native += "b" + std::to_string(i) + " {\n  a = x\n}\n";
    json += (i == 0 ? "\"b" : ",\"b") + std::to_string(i) + R"(": {"a": "x"})";
  }
  for (const SourcePtr& file : {source(native), source(json + "}", "main.tf.json")}) {
    std::size_t at = 0;
    for (int i = 0; i < count; ++i) {
      at = file->text().find('x', at + 1);
      ASSERT_EQ(hcl::enclosing_block(*file, static_cast<std::uint32_t>(at)),
                "b" + std::to_string(i));
    }
  }
}

TEST(Parse, FindsTheEnclosingBlockAndOpenBrackets) {
  const auto around_x = [](const std::string& text, const char* name) {
    return hcl::enclosing_block(*source(text, name), static_cast<std::uint32_t>(text.find('x')));
  };
  EXPECT_EQ(around_x("a {}\nb  \"c\" d {\n e {\n f = x\n }\n}\n", "a.tf"), "b \"c\" d");
  EXPECT_EQ(around_x("a x {}\n", "a.tf"), "a x");
  EXPECT_EQ(around_x("a {}\nb = { x = 1 }\nc {}\n", "a.tf"), "");
  EXPECT_EQ(around_x(R"({"a": [{}, {"b": {"c": "x"}}]})", "a.json"), "a[1].b");
  for (const char* text : {"f([", "<<END", "\"${a +"})
    EXPECT_TRUE(hcl::is_unfinished(text)) << text;
  for (const char* text : {"\"(\"", "1 # [", "[\"a", ")"})
    EXPECT_FALSE(hcl::is_unfinished(text)) << text;
}

}  // namespace
}  // namespace loam::test

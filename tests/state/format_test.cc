#include "state/format.h"

#include <gtest/gtest.h>

#include "base/file.h"
#include "base/json.h"
#include "base/strings.h"
#include "base/version.h"
#include "state/samples.h"
#include "support/support.h"

namespace loam::state {
namespace {

using test::address_of;
using test::Codes;

std::string fixture_text() { return read_file(FIXTURES "/format-4-hints-1.json"); }

State must_read(std::string text) {
  Diagnostics diagnostics;
  auto state = read_state(std::move(text), "s", diagnostics);
  for (const Diagnostic& problem : diagnostics) ADD_FAILURE() << problem.detail;
  return state.value_or(State());
}

Codes refusal(std::string text) {
  Diagnostics diagnostics;
  EXPECT_FALSE(read_state(std::move(text), "s", diagnostics));
  return test::codes(diagnostics);
}

std::string with_resource(const std::string& provider, const std::string& instances) {
  return R"({"version":4,"resources":[{"mode":"managed","type":"t","name":"a","provider":)" +
         quote(provider) + R"(,"instances":[)" + instances + "]}]}";
}

std::string with_instances(const std::string& instances) {
  return with_resource(R"(provider["example.com/a/b"])", instances);
}

TEST(StateFormat, WritesBackWhatItRead) {
  const std::string compact = JsonWriter().raw(fixture_text()).take() + "\n";
  EXPECT_EQ(write_state(must_read(fixture_text())), replace_all(compact, "0.1.0", loam_version));
}

TEST(StateFormat, ReadsEveryPartOfAnObject) {
  const State state = must_read(fixture_text());
  EXPECT_EQ(state.serial, 7U);
  EXPECT_EQ(state.provider_versions.at({"example.com", "acme", "cloud"}), "2.3.4");
  const Instance& web = *state.find(address_of("cloud_server.web[2]"));
  EXPECT_TRUE(web.current->tainted);
  EXPECT_EQ(web.current->private_data, std::string("\0\1", 2));
  EXPECT_EQ(web.deposed.at("00c0ffee")->attributes, Attributes(R"({"id":"c"})"));
  EXPECT_EQ(web.current->dependencies,
            state.find(address_of("cloud_server.web[10]"))->current->dependencies);
  EXPECT_EQ(state.find(address_of(R"(module.m[10].cloud_net.n["eu"])"))->provider_key.text(),
            R"(["eu"])");

  const auto value = decode_object(
      *web.current, Type::object({{"id", Type::string()}, {"keys", Type::list(Type::string())}}));
  ASSERT_TRUE(value);
  EXPECT_FALSE(value->get("id").is_sensitive());
  EXPECT_TRUE(value->get("keys").at(0).is_sensitive());
}

TEST(StateFormat, ToleratesWhatOtherEnginesWrite) {
  const State state = must_read(R"({
    "check_results": [{"object_kind": "novel"}], "loam": 3, "terraform_version": "0.13.7",
    "resources": [
      {"each": "list", "instances": [], "mode": "managed", "name": "none", "type": "t"},
      {"instances": [{"attributes": {"id": "a"}, "identity": {"x": 1}, "private": null,
                      "identity_schema_version": 0}],
       "mode": "managed", "name": "a", "provider": "provider[\"registry.terraform.io/x/y\"]",
       "type": "t"}],
    "version": 4})");
  EXPECT_EQ(test::names_of(state), test::Names{"t.a"});
  EXPECT_EQ(state.written_by, "0.13.7");
  EXPECT_TRUE(must_read(replace_all(fixture_text(), R"("format": 1)", R"("format": 2)"))
                  .provider_versions.empty());
}

TEST(StateFormat, ReadsOtherEncodingsAndNothing) {
  const State plain = must_read(fixture_text());
  std::string wide = "\xFF\xFE";
  for (const char c : replace_all(fixture_text(), "\n", "\r\n")) wide += {c, '\0'};
  EXPECT_TRUE(same_content(must_read(wide), plain));
  EXPECT_TRUE(same_content(must_read("\xEF\xBB\xBF" + fixture_text()), plain));
  EXPECT_TRUE(must_read("").empty());
  EXPECT_TRUE(must_read(R"({"version":4})").empty());  // As in OpenTofu.
}

TEST(StateFormat, RefusesOtherKindsByName) {
  EXPECT_EQ(refusal(R"({"version":2,"modules":[]})"), Codes{"state-too-old"});
  EXPECT_EQ(refusal(R"({"resources":7,"version":10})"), Codes{"state-too-new"});
  EXPECT_EQ(refusal(R"({"serial":1,"encrypted_data":"eA=="})"), Codes{"state-encrypted"});
}

TEST(StateFormat, RefusesDamage) {
  const std::string cases[] = {
      " \n",
      "[]",
      "{}",
      "4",
      R"({"version":"4"})",
      R"({"version":4} x)",
      R"({"version":4}{})",
      R"({"version":4,"serial":-1})",
      R"({"version":4,"resources":{}})",
      R"({"version":4,"resources":[{"mode":"odd","type":"t","name":"a"}]})",
      R"({"version":4,"outputs":{"o":{"value":[],"type":"string"}}})",
      "{\"version\":4,\"lineage\":\"\xFF\"}",
      R"({"version":4,"outputs":[]})",
      R"({"version":4,"outputs":{"o":{"value":"x","type":"string","sensitive":"true"}}})",
      R"({"version":4,"check_results":{}})",
      R"({"version":4,"x":tru})",
      R"({"version":4,"x":[[1},"resources":[],"y":[1]]})",
      R"({"version":4,"Resources":[]})",
      R"({"version":4,"resources":[{"mode":"data","type":"t","name":"a","x":[[1},"y":[1]]}]})",
      with_instances(R"({"x":[[1},"status":"tainted","y":[1]]})"),
      with_instances(R"({"schema_version":-1})"),
      with_instances(R"({"dependencies":{"a":"t.b"}})"),
      with_instances(R"({"dependencies":[1]})"),
      with_instances(R"({"sensitive_attributes":["password"]})"),
      with_instances(R"({"attributes_flat":["a"]})"),
      with_resource("", "{}"),
      with_resource("nonsense[", "{}"),
      with_instances("{},{}"),
      with_instances(R"({"index_key":1.5})"),
      with_instances(R"({"status":"odd"})"),
      with_instances(R"({"deposed":"1"})"),
      with_instances(R"({"private":"!"})"),
      with_instances(R"({"attributes":{"a" 1}})"),
      with_instances(R"({"attributes":{"a":tru}})"),
      with_instances(R"({"sensitive_attributes":[[{"type":"odd"}]]})"),
      with_instances(R"({"attributes":{"a":)" + std::string(9000, '[') + std::string(9000, ']') +
                     "}}"),
  };
  for (const std::string& text : cases) {
    EXPECT_EQ(refusal(text), Codes{"state-damaged"}) << text.substr(0, 200);
  }
}

TEST(StateFormat, HoldsAttributesToTheGrammarOfJson) {
  const auto with = [](const std::string& member) {
    return with_instances(R"({"attributes":{)" + member + "}}");
  };
  for (const char* member : {R"("a":"\q")", R"("a":"\u12")", R"("a":"\\\q")", R"("\q":1)",
                             R"("a":1e+-)", R"("a":01)", R"("a":-)", R"("a":[1.])"}) {
    EXPECT_EQ(refusal(with(member)), Codes{"state-damaged"}) << member;
  }
  must_read(with(R"("a":"\\q\"\/\b\f\n\r\t\u00e9\uD800\\","b":[-0,1.5E+999])"));
}

TEST(StateFormat, TakesOnlyResourcesForDependencies) {
  const auto with = [](const std::string& name) {
    return with_instances(R"({"dependencies":[")" + name + R"("]})");
  };
  for (const char* name : {"", "t", "t.", "t..a", "t.a[0]", "t.a.b", "t.0a", "t.*", "data.t",
                           "ephemeral.t", "module.m", "module.m.t", "module.m.module.n"}) {
    EXPECT_EQ(refusal(with(name)), Codes{"state-damaged"}) << name;
  }
  const auto read = [&](const std::string& name) {
    const State state = must_read(with(name));
    return state.resources.begin()->second.instances.begin()->second.current->dependencies->at(0);
  };
  for (const char* name : {"t.a-1", "data.t.a", "module.m.module.n.ephemeral.t.a", "t.größe"}) {
    EXPECT_EQ(read(name), name);
  }
  EXPECT_EQ(read("module.m[0].t.a"), "module.m.t.a");
}

TEST(StateFormat, SaysWhereTheDamageIs) {
  const std::pair<const char*, const char*> cases[] = {
      {"{\"version\":4,\n\"serial\":\"7\",\n\"lineage\":\"l\"}", "type, at or before line 2."},
      {"{\"version\":4,\n\n\"x\":[1e+-,\n1]}", "word, at or before line 3."},
      {"{\"version\":4,\n\"x\":\"\\q\"}", "line 2 has an invalid escape."},
      {"// Saved.\n{\"version\":4}", "does not start with"}};
  for (const auto& [text, cause] : cases) {
    Diagnostics diagnostics;
    ASSERT_FALSE(read_state(text, "s", diagnostics));
    EXPECT_NE(diagnostics.begin()->detail.find(cause), std::string::npos)
        << diagnostics.begin()->detail;
  }
}

TEST(StateFormat, RefusesAStateCutAnywhere) {
  const std::string whole = write_state(must_read(fixture_text()));
  for (std::size_t size = 1; size + 1 < whole.size(); ++size) {
    ASSERT_EQ(refusal(whole.substr(0, size)), Codes{"state-damaged"}) << size;
  }
}

TEST(StateFormat, DropsOnlyTheWhiteSpaceBetweenTheTokensOfAttributes) {
  const auto with = [](const std::string& json) {
    return must_read(with_instances(R"({"attributes":)" + json + "}"));
  };
  const State spaced = with("{\n  \"a b\": [ 1, \" \\\" \" ]\n}");
  EXPECT_TRUE(same_content(spaced, with(R"({"a b":[1," \" "]})")));
  EXPECT_FALSE(same_content(spaced, with(R"({"a b":[1,"\""]})")));
  EXPECT_NE(write_state(spaced).find(R"("attributes":{"a b":[1," \" "]},)"), std::string::npos);
}

TEST(StateFormat, KeepsTheHintsOfObjectsThatAreThere) {
  const std::string text =
      write_state(must_read(read_file(FIXTURES "/format-4-object-hints-1.json")));
  EXPECT_EQ(text.find("shop_box.gone"), std::string::npos);
  EXPECT_EQ(must_read(text).find(address_of("shop_box.a[0]"))->current->hints,
            (ObjectHints{{{PathStep::attribute("note")}}, "0123456789abcdef01234567"}));
}

TEST(StateFormat, ComparesContentOnly) {
  const State state = must_read(fixture_text());
  const auto same_after = [&](std::string_view from, std::string_view to) {
    return same_content(state, must_read(replace_all(fixture_text(), from, to)));
  };
  EXPECT_TRUE(same_after(R"("serial": 7)", R"("serial": 8)"));
  EXPECT_TRUE(same_after("2.3.4", "9.9.9"));
  for (const char* part : {"a b", "00c0ffee", "Use names.", "Down.", "west"}) {
    EXPECT_FALSE(same_after(part, "changed0")) << part;
  }
}

}  // namespace
}  // namespace loam::state

#include "schema/change_rules.h"

#include <gtest/gtest.h>

#include <tuple>

#include "base/strings.h"
#include "schema/example.h"
#include "schema/pairing.h"
#include "schema/secrets.h"
#include "schema/server_values.h"

namespace loam::schema {
namespace {

using example::optional;
using example::with_blocks;
using test::show;

/// An object of the block, in which the string "?" stands for an unknown.
Value object_of(const BlockPtr& block, std::string_view json) {
  return transform(*value_from_json(replace_all(json, "'", "\""), block->type),
                   [](const Path&, const Value& part) {
                     return part.as_string() == "?" ? Value::unknown(Type::string()) : part;
                   });
}

std::string proposed(const BlockPtr& block, const char* prior, const char* config) {
  return replace_all(show(propose(*block, object_of(block, prior), object_of(block, config))), "\"",
                     "");
}

std::string fault_text(const std::vector<ValueError>& faults) {
  std::string text;
  for (const ValueError& fault : faults) text += path_text(fault.path) + " " + fault.message + ";";
  return replace_all(text, "\"", "'");
}

BlockPtr with_secrets() {
  Attribute hidden = optional("hidden", Type::map(Type::string()));
  hidden.sensitive = true;
  Attribute once = optional("once");
  once.write_only = true;
  return make_block({hidden, once});
}

TEST(ServerValues, AreFoundClearedAndPutBackInEveryNesting) {
  const std::vector<std::tuple<Nesting, const char*, const char*>> cases = {
      {Nesting::single, "{'b':{'id':'1'}}", "{'b':{'id':'1','v':'new'}}"},
      {Nesting::single, "{}", "{'b':{'id':'1'}}"},
      {Nesting::list, "{'b':[{'v':'set'},{}]}", "{'b':[{'v':'set'},{'v':'new'}]}"},
      {Nesting::map, "{'b':{'k':{}}}", "{'b':{'k':{'v':'new'}}}"},
      {Nesting::set, "{'b':[{'id':'1'},{'id':'2','v':'new'}]}",
       "{'b':[{'id':'1','v':'new'},{'id':'2','v':'new'}]}"},
  };
  for (const auto& [nesting, planned_json, result_json] : cases) {
    const BlockPtr block = with_blocks(nesting);
    const Value planned = object_of(block, planned_json);
    const Value result = object_of(block, result_json);
    const std::vector<Path> paths = find_server_values(*block, planned, result);
    EXPECT_EQ(paths.size(), 1U) << result_json;
    EXPECT_EQ(show(without_server_values(result, paths)), show(planned));
    EXPECT_EQ(show(with_server_values(planned, result, paths)), show(result));
  }
}

TEST(ServerValues, NeverStandForWhatWasPlanned) {
  const BlockPtr block = with_blocks(Nesting::list);
  const Value result = object_of(block, "{'b':[{'v':'new'}]}");
  for (const char* planned : {"{'b':[{'v':'set'}]}", "{'b':[{'v':'?'}]}", "{'b':[]}"}) {
    EXPECT_TRUE(find_server_values(*block, object_of(block, planned), result).empty()) << planned;
  }
  const std::vector<Path> paths =
      find_server_values(*block, object_of(block, "{'b':[{}]}"), result);
  for (const char* planned : {"{'b':[{'v':'set'},{}]}", "{'b':[]}"}) {
    EXPECT_EQ(with_server_values(object_of(block, planned), result, paths),
              object_of(block, planned));
  }
}

TEST(Propose, KeepsComputedValuesOfMatchingBlocks) {
  EXPECT_EQ(proposed(example::item(), "null", "{'v':'a'}"), "{id:null,v:a}");
  EXPECT_EQ(proposed(example::item(), "{'id':'1','v':'a'}", "{}"), "{id:1,v:null}");
  const char* prior = "{'b':[{'id':'1','v':'a'},{'id':'2','v':'b'}]}";
  const char* config = "{'b':[{'v':'b'},{'v':'c'},{'v':'d'}]}";
  EXPECT_EQ(proposed(with_blocks(Nesting::list), prior, config),
            "{b:[{id:1,v:b},{id:2,v:c},{id:null,v:d}]}");
  EXPECT_EQ(proposed(with_blocks(Nesting::set), prior, config),
            "{b:[{id:2,v:b},{id:null,v:c},{id:null,v:d}]}");
  EXPECT_EQ(proposed(with_blocks(Nesting::map), "{'b':{'k':{'id':'1'}}}", "{'b':{'j':{},'k':{}}}"),
            "{b:{j:{id:null,v:null},k:{id:1,v:null}}}");
  EXPECT_EQ(proposed(with_blocks(Nesting::single), "{'b':{'id':'1'}}", "{}"), "{b:null}");
}

TEST(Pairing, OffersOnlyElementsThatShareTheRarestValue) {
  using Positions = Pairing::Positions;
  const BlockPtr block = with_blocks(Nesting::set);
  const auto set_of = [&](const char* json) { return object_of(block, json).get("b"); };
  const Value wanted = set_of("{'b':[{'id':'1','v':'b'},{'id':'?','v':'a'},{'v':'z'},{}]}");
  const Value found = set_of("{'b':[{'id':'1','v':'a'},{'id':'1','v':'b'},{'id':'2','v':'a'}]}");
  Pairing pairing(wanted, found);
  EXPECT_EQ(pairing.for_wanted(0), Positions{1});
  EXPECT_EQ(pairing.for_wanted(1), (Positions{0, 2}));
  EXPECT_EQ(pairing.for_wanted(2), Positions{});
  EXPECT_EQ(pairing.for_wanted(3), (Positions{0, 1, 2}));
  EXPECT_EQ(pairing.for_found(0), (Positions{1, 3}));
  EXPECT_EQ(pairing.for_found(1), (Positions{0, 3}));

  const Value with_null = set_of("{'b':[{'v':'a'},null]}");
  EXPECT_EQ(Pairing(wanted, with_null).for_wanted(2), (Positions{0, 1}));
}

TEST(Pairing, ServesLargeSetsThatComputedValuesPutInAnotherOrder) {
  const BlockPtr block = with_blocks(Nesting::set);
  const auto blocks = [&](const auto& id_of) {
    std::vector<Value> items;
    items.reserve(3000);
    for (int i = 0; i < 3000; ++i) {
      items.push_back(Value::object({{"id", id_of(i)}, {"v", Value::string(std::to_string(i))}}));
    }
    return Value::object({{"b", Value::set(example::item()->type, std::move(items))}});
  };
  const Value config = blocks([](int) { return Value::null(Type::string()); });
  const Value planned = blocks([](int) { return Value::unknown(Type::string()); });
  const Value made = blocks([](int i) { return Value::string(std::to_string(i * 7919 % 3001)); });
  EXPECT_TRUE(propose(*block, made, config) == made);
  EXPECT_EQ(fault_text(broken_promises(*block, planned, made, false)), "");
  EXPECT_TRUE(find_server_values(*block, planned, made).empty());
  EXPECT_EQ(find_server_values(*block, config, made).size(), 3000U);
}

TEST(Propose, RemovesANestedAttributeThatWasConfigured) {
  const BlockPtr block =
      make_block({{.name = "n", .optional = true, .computed = true, .nested = example::item()}});
  EXPECT_EQ(proposed(block, "{'n':{'id':'1'}}", "{}"), "{n:{id:1,v:null}}");
  EXPECT_EQ(proposed(block, "{'n':{'id':'1','v':'a'}}", "{}"), "{n:null}");
}

TEST(Propose, DefersComputedAttributes) {
  const BlockPtr block = with_blocks(Nesting::list);
  const Value deferred = defer_read(*block, object_of(block, "{'b':[{}]}"));
  EXPECT_EQ(show(deferred), "{b:[{id:?,v:null}]}");
  EXPECT_EQ(deferred.type(), block->type);
}

TEST(PlanFaults, AllowOnlyTheConfiguredOrPriorValue) {
  const BlockPtr block = with_blocks(Nesting::list);
  const std::array<const char*, 3> cases[] = {
      {"{'b':[{'v':'new'}]}", "{'b':[{'v':'new','id':'?'}]}", ""},
      {"{'b':[{'v':'OLD'}]}", "{'b':[{'v':'old'}]}", ""},
      {"{'b':[{'v':'x'}]}", "{'b':[{'v':'y'}]}", ".b[0].v planned as 'y', but configured as 'x';"},
      {"{'b':[{}]}", "{'b':[{'v':'old'}]}", ".b[0].v planned as 'old', but configured as null;"},
      {"{'b':[{}]}", "{'b':[]}", ".b planned with 0 elements, but configured with 1;"},
      {"{'b':[]}", "null", " planned as null, but configured as an object;"},
  };
  for (const auto& [config, planned, faults] : cases) {
    EXPECT_EQ(fault_text(plan_faults(*block, object_of(block, "{'b':[{'v':'old'}]}"),
                                     object_of(block, config), object_of(block, planned), false)),
              faults);
  }
}

TEST(PlanFaults, IgnoreRefinementsAndWriteOnlyValues) {
  const BlockPtr item = example::item();
  const Value refined = Value::object(
      item->type,
      {Value::null(Type::string()), Value::unknown(Type::string(), {.not_null = true})});
  EXPECT_TRUE(plan_faults(*item, {}, refined, object_of(item, "{'v':'?'}"), false).empty());
  const BlockPtr block = with_secrets();
  EXPECT_TRUE(
      plan_faults(*block, {}, object_of(block, "{'once':'x'}"), object_of(block, "{}"), false)
          .empty());
}

TEST(BrokenPromises, LetOnlyUnknownsChange) {
  const std::tuple<Nesting, const char*, const char*> cases[] = {
      {Nesting::list, "{'b':[{'v':'a','id':'2'},{'v':'b','id':'1'}]}", ""},
      {Nesting::set, "{'b':[{'v':'a','id':'2'},{'v':'b','id':'1'}]}", ""},
      {Nesting::list, "{'b':[{'v':'a'},{'v':'?'}]}", ".b[1].v was 'b', but is now unknown;"},
      {Nesting::list, "{'b':[{'v':'a'}]}", ".b had 2 elements, but now has 1;"},
      {Nesting::set, "{'b':[{'v':'a'}]}",
       ".b a planned element of the set matches none that it has now;"},
      {Nesting::set, "{'b':[{'v':'a'},{'v':'b'},{'v':'b','id':'1'}]}",
       ".b the set grew from 2 to 3 elements;"},
  };
  for (const auto& [nesting, actual, faults] : cases) {
    const BlockPtr block = with_blocks(nesting);
    const Value planned = object_of(block, "{'b':[{'v':'a','id':'?'},{'v':'b','id':'?'}]}");
    EXPECT_EQ(fault_text(broken_promises(*block, planned, object_of(block, actual), false)),
              faults);
  }
}

TEST(BrokenPromises, HoldUnknownsToTheirRefinements) {
  const BlockPtr block = make_block({example::computed("id")});
  const Value planned = Value::object(block->type, {Value::unknown(Type::string(), {true})});
  EXPECT_EQ(fault_text(broken_promises(*block, planned, object_of(block, "{}"), false)),
            ".id is now null, which the plan had ruled out;");
}

TEST(BrokenPromises, GiveNoSecretAway) {
  const BlockPtr block = with_secrets();
  EXPECT_EQ(fault_text(broken_promises(*block, object_of(block, "{'hidden':{'j':'1','k':'1'}}"),
                                       object_of(block, "{'hidden':{'j':'2','k':'2'}}"), false)),
            ".hidden was a sensitive value, but is now a sensitive value;");
  const BlockPtr item = example::item();
  EXPECT_EQ(
      fault_text(broken_promises(*item, object_of(item, "{}"), object_of(item, "{'v':'x'}"), true)),
      ".v was null, but is now a sensitive value;");
}

TEST(Legacy, MendsNullAndUnknownBlocks) {
  const BlockPtr block = with_blocks(Nesting::list, with_blocks(Nesting::set));
  EXPECT_EQ(show(normalize_legacy(*block, object_of(block, "{'b':[{}]}"))), "{b:[{b:[]}]}");
  const Value unknown = Value::object(block->type, {Value::unknown(block->type.member(0))});
  EXPECT_EQ(show(normalize_legacy(*block, unknown)), "{b:[{b:[{id:?,v:?}]}]}");
}

TEST(IgnoreChanges, RestoresPartsAndMapKeys) {
  const BlockPtr block = make_block({optional("tags", Type::map(Type::string()))},
                                    {{"b", Nesting::list, make_block({optional("v")})}});
  const Value prior = object_of(block, "{'b':[{'v':'old'}],'tags':{'kept':'old'}}");
  const Value config = object_of(block, "{'b':[{'v':'new'},{}],'tags':{'added':'new'}}");
  const auto ignoring = [&](const char* text) {
    Diagnostics diagnostics;
    const auto traversal = hcl::parse_traversal(test::source(text), diagnostics);
    Path path;
    for (const hcl::Step& step : traversal->steps) path.push_back(step.step);
    return replace_all(show(ignore_changes(prior, config, {path})), "\"", "");
  };
  EXPECT_EQ(ignoring("b"), "{b:[{v:old}],tags:{added:new}}");
  EXPECT_EQ(ignoring("b[0].v"), "{b:[{v:old},{v:null}],tags:{added:new}}");
  EXPECT_EQ(ignoring("tags[\"kept\"]"), "{b:[{v:new},{v:null}],tags:{added:new,kept:old}}");
  EXPECT_EQ(ignoring("tags[\"added\"]"), "{b:[{v:new},{v:null}],tags:{}}");
  EXPECT_EQ(ignoring("tags.added"), "{b:[{v:new},{v:null}],tags:{added:new}}");
  EXPECT_EQ(ignoring("b[1].v"), ignoring("tags.added"));
}

TEST(IgnoreChanges, AllLeavesOutWhatIsReadOnly) {
  const BlockPtr block = with_blocks(Nesting::list);
  EXPECT_EQ(show(without_read_only(*block, object_of(block, "{'b':[{'id':'1','v':'a'}]}"))),
            R"({b:[{id:null,v:"a"}]})");
}

TEST(Secrets, FollowTheSchemaIntoBlocks) {
  const BlockPtr list = with_blocks(Nesting::list, with_secrets());
  const Value value = object_of(list, "{'b':[{'once':'x'}]}");
  EXPECT_EQ(show(mark_sensitive(*list, value)), R"({b:[{hidden:!null,once:"x"}]})");
  EXPECT_EQ(show(without_write_only(*list, value)), "{b:[{hidden:null,once:null}]}");
  EXPECT_EQ(path_text(write_only_paths(*list, value).at(0)), ".b[0].once");
  const BlockPtr set = with_blocks(Nesting::set, with_secrets());
  EXPECT_EQ(show(mark_sensitive(*set, object_of(set, "{'b':[{}]}"))),
            "{b:![{hidden:null,once:null}]}");
  EXPECT_EQ(show(mark_sensitive(*set, object_of(set, "{'b':[]}"))), "{b:[]}");
}

}  // namespace
}  // namespace loam::schema

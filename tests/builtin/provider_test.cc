#include "builtin/provider.h"

#include <gtest/gtest.h>

#include "support/support.h"
#include "support/values.h"

namespace loam::builtin {
namespace {

using address::Mode;
using test::Codes;
using test::from_json;
using test::show;

Codes codes_of(const provider::Problems& problems) {
  Codes codes;
  for (const provider::Problem& problem : problems) codes.push_back(problem.diagnostic.code);
  return codes;
}

/// Has a state in the default workspace only.
std::optional<state::State> read_example_state(const RemoteStateRequest& request,
                                               Diagnostics& diagnostics) {
  if (request.backend != "local") diagnostics.add({.code = "from-backend"});
  if (request.workspace != "default") return std::nullopt;
  state::State state;
  state.outputs["a"].value = Value::integer(1);
  return state;
}

class Builtin : public testing::Test {
 protected:
  provider::ObjectReply plan(const Value& prior, const Value& proposed) {
    return provider_->plan({.type = "terraform_data", .prior = prior, .wanted = proposed});
  }

  provider::ObjectReply read_remote(const char* config) {
    return provider_->read_data("terraform_remote_state", from_json(config), {});
  }

  Value call(std::string name, const Value& argument) {
    return provider_->call({.name = std::move(name)}, {&argument, 1});
  }

  std::unique_ptr<provider::Provider> provider_ = make_provider(read_example_state);
};

TEST_F(Builtin, DescribesItself) {
  EXPECT_EQ(provider_schema()->types(Mode::managed), std::vector<std::string>{"terraform_data"});
  EXPECT_TRUE(provider_schema()->find(Mode::data, "terraform_remote_state"));
  EXPECT_FALSE(provider_schema()->find(Mode::data, "terraform_data"));
  EXPECT_EQ(provider_schema()->functions().size(), 3);
  EXPECT_EQ(codes_of(provider_->validate(Mode::managed, "terraform_x", {})),
            Codes{"builtin-type-unknown"});
}

TEST_F(Builtin, DataCopiesItsInputAndIsReplacedByTriggers) {
  const Value config = from_json(R"({"id":null,"input":[1],"output":null,"triggers_replace":1})");
  const Value planned = plan({}, config).value;
  EXPECT_EQ(show(planned), "{id:?,input:[1],output:?,triggers_replace:1}");
  const Value made = provider_->apply({.wanted = planned}).value;
  EXPECT_EQ(made.get("output"), config.get("input"));
  EXPECT_EQ(made.get("id").as_string().size(), 36);
  EXPECT_EQ(plan(made, made.marked(Marks::sensitive)).value, made);

  const auto with = [&](std::size_t index) {
    std::vector<Value> members(made.elements().begin(), made.elements().end());
    members[index] = Value::string("changed");
    return plan(made, made.with_elements(members));
  };
  EXPECT_TRUE(with(1).requires_replace.empty());
  EXPECT_EQ(with(1).value.get("id"), made.get("id"));
  EXPECT_EQ(with(1).value.get("output"), Value::unknown(Type::string()));
  EXPECT_EQ(path_text(with(3).requires_replace.at(0)), ".triggers_replace");
  EXPECT_TRUE(provider_->apply({.prior = made}).value.is_null());
}

TEST_F(Builtin, DataRefusesReadOnlyArguments) {
  EXPECT_EQ(
      codes_of(provider_->validate(Mode::managed, "terraform_data", from_json(R"({"id":"x"})"))),
      Codes{"builtin-read-only"});
}

TEST_F(Builtin, DataIsUpgradedImportedAndMoved) {
  const char* bare = R"({id:"7",input:null,output:null,triggers_replace:null})";
  EXPECT_EQ(show(provider_->upgrade("terraform_data", {.attributes = R"({"id":"7"})"}).value),
            bare);
  EXPECT_EQ(show(provider_->import("terraform_data", "7").objects.at(0).value), bare);
  EXPECT_EQ(codes_of(provider_->upgrade("terraform_data", {.attributes = "[]"}).problems),
            Codes{"builtin-state-unreadable"});

  const state::Object stored{.attributes = R"({"id":"7","triggers":{"k":"v"}})"};
  const Value moved = provider_->move("terraform_data", {}, "null_resource", stored).value;
  EXPECT_EQ(moved.get("triggers_replace"), from_json(R"({"k":"v"})"));
  EXPECT_EQ(codes_of(provider_->move("terraform_data", {}, "other", stored).problems),
            Codes{"builtin-move-unsupported"});
}

TEST_F(Builtin, RemoteStateLaysOutputsOverDefaults) {
  EXPECT_EQ(
      show(read_remote(R"({"backend":"local","defaults":{"a":0,"b":2}})").value.get("outputs")),
      "{a:1,b:2}");
  const std::pair<const char*, const char*> mistakes[] = {
      {R"({"backend":"local","workspace":"other"})", "remote-state-missing"},
      {R"({"backend":"local","config":1})", "remote-state-settings"},
      {R"({"backend":"local","defaults":[]})", "remote-state-defaults"},
      {R"({"backend":"tape"})", "from-backend"},
  };
  for (const auto& [config, code] : mistakes) {
    EXPECT_EQ(codes_of(read_remote(config).problems), Codes{code});
  }
}

TEST_F(Builtin, FunctionsWriteAndReadVariables) {
  const Value variables =
      from_json(R"({"a":"${x}","abc":[null,true],"m":[{"k k":1.5,"l":{}}],"z":-1})");
  const Value text = call("encode_tfvars", variables);
  EXPECT_EQ(text.as_string(), R"(a   = "$${x}"
abc = [null, true]
m = [{
  "k k" = 1.5
  l     = {}
}]
z = -1
)");
  EXPECT_EQ(call("decode_tfvars", text), variables);
  EXPECT_EQ(call("encode_expr", from_json(R"({"a":[]})")).as_string(), "{\n  a = []\n}");
}

TEST_F(Builtin, FunctionsRefuseWhatTheyCannotDo) {
  EXPECT_THROW(call("encode_tfvars", from_json("[]")), hcl::CallError);
  EXPECT_THROW(call("encode_tfvars", from_json(R"({"1":1})")), hcl::CallError);
  EXPECT_THROW(call("encode_expr", Value::tuple({Value::unknown()})), hcl::CallError);
  EXPECT_THROW(call("decode_tfvars", Value::string("a = b")), hcl::CallError);
  EXPECT_THROW(call("other", Value()), hcl::CallError);
}

}  // namespace
}  // namespace loam::builtin

#include "base/thread.h"
#include "provider/rig.h"

namespace loam::provider {
namespace {

using address::Mode;
using Strings = std::vector<std::string>;

Value text(const char* characters) { return Value::string(characters); }

/// A configured provider, speaking the protocol that is the parameter.
class Calls : public testing::TestWithParam<const char*>, public Rig {
 protected:
  void SetUp() override { restart(); }

  void restart(const std::string& quirks = "") {
    provider.reset();
    set("TEST_PROVIDER_PROTOCOL", GetParam());
    set("TEST_PROVIDER_QUIRKS", quirks);
    options.cache_directory.clear();
    factory = make_plugin_factory(options);
    schema = factory->schema(address, diagnostics);
    provider = factory->start(address, diagnostics);
    ASSERT_NE(provider, nullptr);
    const Value settings = object_of(schema->settings(), {{"prefix", text("p:")}});
    EXPECT_TRUE(provider->validate_settings(settings).empty());
    EXPECT_TRUE(provider->configure(settings).empty());
  }

  Value file(std::vector<Value::Entry> attributes = {}) {
    attributes.insert(attributes.begin(), {{"path", text("a.txt")}, {"content", text("one")}});
    return object_of(schema->find(Mode::managed, "test_file"), attributes);
  }

  ObjectReply plan(const Value& config, const Value& prior = {}, const Value& meta = {}) {
    return provider->plan({"test_file", prior, config, config, "", meta});
  }

  ObjectReply create(const Value& config) {
    const ObjectReply planned = plan(config);
    return provider->apply({"test_file", {}, config, planned.value, planned.private_data});
  }

  std::unique_ptr<PluginFactory> factory;
  ProviderSchemaPtr schema;
  std::unique_ptr<Provider> provider;
};

INSTANTIATE_TEST_SUITE_P(Protocols, Calls, testing::Values("5", "6"));

TEST_P(Calls, DecodeTheSchema) {
  EXPECT_EQ(schema->types(Mode::managed), (Strings{"test_file", "test_note"}));
  EXPECT_EQ(schema->types(Mode::ephemeral), Strings{"test_lease"});
  EXPECT_FALSE(schema->find(Mode::data, "test_note"));
  EXPECT_TRUE(schema->meta());
  const schema::Schema found = schema->find(Mode::managed, "test_file");
  const schema::Block& block = *found.block;
  EXPECT_EQ(found.version, 1);
  EXPECT_TRUE(block.find_attribute("token")->write_only);
  EXPECT_FALSE(block.find_attribute("secret")->write_only);
  EXPECT_TRUE(block.find_attribute("secret")->sensitive);
  EXPECT_TRUE(block.find_attribute("retired")->documentation.deprecated);
  EXPECT_EQ(block.find_attribute("tags")->type, Type::map(Type::string()));
  EXPECT_EQ(block.find_block("member")->nesting, schema::Nesting::set);
  EXPECT_EQ(block.find_block("rule")->max_items, 5);
  EXPECT_EQ(block.find_attribute("owner") != nullptr, GetParam() == std::string("6"));
}

TEST_P(Calls, CarryAnObjectThroughItsLife) {
  const Value config = file({{"token", text("t").marked(Marks::ephemeral)}});
  EXPECT_TRUE(provider->validate(Mode::managed, "test_file", config).empty());
  EXPECT_FALSE(plan(config).value.get("id").is_known());

  const ObjectReply made = create(config);
  EXPECT_TRUE(made.problems.empty());
  EXPECT_EQ(made.value.get("id"), text("p:a.txt"));
  EXPECT_EQ(made.private_data, "applied");
  EXPECT_EQ(folder.read("a.txt"), "one");
  EXPECT_EQ(calls("token"), Strings{"t"});

  folder.write("a.txt", "drifted");
  const ObjectReply read = provider->read("test_file", made.value, made.private_data, {});
  EXPECT_EQ(read.value.get("content"), text("drifted"));
  EXPECT_EQ(read.private_data, "applied");
  EXPECT_EQ(plan(file(), read.value).requires_replace,
            std::vector<Path>{{PathStep::attribute("path")}});

  EXPECT_TRUE(provider->apply({.type = "test_file", .prior = read.value}).value.is_null());
  EXPECT_TRUE(provider->read("test_file", made.value, "", {}).value.is_null());
}

TEST_P(Calls, CarryMessagesLargerThanTheDefaultLimit) {
  const Value content = Value::string(std::string(5 << 20, 'x'));
  EXPECT_TRUE(plan(file({{"content", content}})).value.get("content") == content);
}

TEST_P(Calls, SendTheModulesMeta) {
  plan(file(), {}, object_of(schema->meta(), {{"note", text("hello")}}));
  EXPECT_EQ(calls("meta"), Strings{"hello"});
}

TEST_P(Calls, PlanADestroyOnlyIfTheProviderWantsIt) {
  EXPECT_EQ(plan({}, file()).private_data, "planned");
  restart("no-destroy-plan");
  EXPECT_EQ(
      provider->plan({.type = "test_file", .prior = file(), .private_data = "old"}).private_data,
      "old");
  EXPECT_EQ(calls("plan-delete").size(), 1U);
}

TEST_P(Calls, UpgradeMoveAndImport) {
  const state::Object stored{.attributes = R"({"path":"a","text":"old"})", .private_data = "kept"};
  const ObjectReply upgraded = provider->upgrade("test_file", stored);
  EXPECT_EQ(upgraded.value.get("content"), text("old"));
  EXPECT_EQ(upgraded.private_data, "kept");
  const state::Object flat{.flat_attributes = {{"path", "a"}, {"text", "older"}}};
  EXPECT_EQ(provider->upgrade("test_file", flat).value.get("content"), text("older"));

  const ObjectReply moved = provider->move("test_file", address, "test_note", stored);
  EXPECT_EQ(moved.value.get("content"), text("old"));
  EXPECT_EQ(moved.private_data, "moved");

  const ImportReply imported = provider->import("test_file", "b");
  ASSERT_EQ(imported.objects.size(), 1U);
  EXPECT_EQ(imported.objects[0].value.get("id"), text("p:b"));
  EXPECT_EQ(imported.objects[0].private_data, "imported");
}

TEST_P(Calls, ReadData) {
  const Value config = object_of(schema->find(Mode::data, "test_file"), {{"path", text("d")}});
  EXPECT_TRUE(provider->validate(Mode::data, "test_file", config).empty());
  EXPECT_EQ(codes_of(provider->read_data("test_file", config, {}).problems),
            test::Codes{"provider-error"});
  folder.write("d", "data");
  EXPECT_EQ(provider->read_data("test_file", config, {}).value.get("content"), text("data"));
}

TEST_P(Calls, OpenRenewAndClose) {
  const Value config = object_of(schema->find(Mode::ephemeral, "test_lease"),
                                 {{"name", text("db")}, {"renew_ms", Value::integer(3'600'000)}});
  EXPECT_TRUE(provider->validate(Mode::ephemeral, "test_lease", config).empty());
  const ObjectReply opened = provider->open("test_lease", config);
  EXPECT_EQ(opened.value.get("secret"), text("secret-db"));
  EXPECT_GT(opened.renew_at, std::chrono::system_clock::now());
  const ObjectReply renewed = provider->renew("test_lease", opened.private_data);
  EXPECT_TRUE(renewed.renew_at);
  EXPECT_TRUE(provider->close("test_lease", renewed.private_data).empty());
  EXPECT_EQ(calls("close"), Strings{"test_lease db"});
}

TEST_P(Calls, RunFunctions) {
  EXPECT_EQ(provider->functions().size(), 2U);  // One more than before configuration.
  const FunctionSignature shout = schema->functions().at(0);
  EXPECT_EQ(provider->call(shout, std::vector{text("a"), text("b"), text("c")}), text("ABC"));
  try {
    provider->call(shout, std::vector{text("a"), text("")});
    FAIL();
  } catch (const hcl::CallError& error) {
    EXPECT_EQ(error.argument, 1U);
    EXPECT_STREQ(error.what(), "cannot shout nothing");
  }
}

TEST_P(Calls, TurnEachKindOfTroubleIntoAProblem) {
  for (const auto& [how, code] : {std::pair{"error", "provider-error"},
                                  {"warning", "provider-warning"},
                                  {"garbage", "provider-bad-reply"},
                                  {"defer", "provider-deferred"}}) {
    const Problems problems = plan(file({{"on_plan", text(how)}})).problems;
    ASSERT_EQ(codes_of(problems), test::Codes{code});
    EXPECT_EQ(problems[0].diagnostic.is_error(), how != std::string("warning"));
  }
  restart("old");
  EXPECT_EQ(codes_of(provider->move("test_file", address, "test_note", {}).problems),
            test::Codes{"provider-call-unsupported"});
  EXPECT_EQ(provider->functions().size(), 1U);
  restart("small-messages");
  EXPECT_EQ(codes_of(plan(file({{"content", Value::string(std::string(5000, 'x'))}})).problems),
            test::Codes{"provider-call-failed"});
}

TEST_P(Calls, KeepTheObjectThatComesWithAFailure) {
  const ObjectReply made =
      create(file({{"on_apply", text("partial")}, {"legacy", Value::boolean(true)}}));
  ASSERT_EQ(made.problems.size(), 1U);
  EXPECT_EQ(made.problems[0].path, Path{PathStep::attribute("on_apply")});
  EXPECT_EQ(made.value.get("id"), text("p:a.txt"));
  EXPECT_TRUE(made.legacy_type_system);
}

TEST_P(Calls, ReportACrashWithThePanicAndWithoutLogLines) {
  const ObjectReply made = create(file({{"on_apply", text("crash")}}));
  ASSERT_EQ(codes_of(made.problems), test::Codes{"provider-crashed"});
  const std::string& detail = made.problems[0].diagnostic.detail;
  EXPECT_TRUE(mentions(detail, "exit status 2") && mentions(detail, "panic: crashed on request"))
      << detail;
  EXPECT_FALSE(mentions(detail, "a log line"));
  EXPECT_EQ(codes_of(plan(file()).problems), test::Codes{"provider-crashed"});
}

TEST_P(Calls, ReturnPartialResultsWhenStopped) {
  const Thread stopper([this] {
    await("sleeping");
    provider->stop();
  });
  const ObjectReply made = create(file({{"on_apply", text("sleep")}}));
  EXPECT_EQ(codes_of(made.problems), test::Codes{"provider-error"});
  EXPECT_FALSE(made.value.is_null());
}

TEST_P(Calls, FailOnceAllProcessesAreKilled) {
  {
    const Thread killer([this] {
      await("sleeping");
      factory->kill_all();
    });
    EXPECT_EQ(codes_of(create(file({{"on_apply", text("sleep")}})).problems),
              test::Codes{"provider-crashed"});
  }
  expect_nothing_left();
  EXPECT_EQ(factory->start(address, diagnostics), nullptr);
}

TEST_P(Calls, ComeFromManyThreads) {
  parallel_for(50, [this](std::size_t index) {
    const Value path = Value::string(std::to_string(index));
    EXPECT_EQ(plan(file({{"path", path}})).value.get("path"), path);
  });
}

}  // namespace
}  // namespace loam::provider

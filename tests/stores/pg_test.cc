
#include <stdexcept>

#include "backend/kinds/postgres/table.h"
#include "backend_contract/contract.h"
#include "real_server/postgres.h"
#include "stores/site_test.h"

namespace loam::backend {
namespace {

using test::BackendBlock;

TEST(PgSettings, AgreeWithOpenTofu) {
  EXPECT_EQ(BackendBlock(
                "pg", R"(conn_str = "postgres://admin@127.0.0.1:36171/postgres?sslmode=disable")")
                .hash(),
            2360144076U);
  EXPECT_EQ((postgres::Table{{}, "terraform_remote_state", "states"}.creation_key()),
            "-3797183428");
}

TEST(PgSettings, TakeEachFormOfAddress) {
  const auto read = [](const char* text, const char* keyword) {
    const auto target = postgres::Target::read(text, {{{"PGUSER", "ambient"}}});
    return target ? net::field(target->keywords, keyword) : "refused";
  };
  EXPECT_EQ(read("postgres://u:p@s/s@h/d", "password"), "p@s/s");
  EXPECT_EQ(read("postgres://h/d?search_path=a%20b", "options"), R"( -c search_path=a\ b)");
  EXPECT_EQ(read("host=h password='a b'", "password"), "a b");
  EXPECT_EQ(read("host=h", "user"), "ambient");
  EXPECT_EQ(read("host=h", "sslmode"), "require");
  EXPECT_EQ(read("postgres://u:secret", "host"), "refused");
  EXPECT_EQ(read("nonsense", "host"), "refused");
}

class PgTest : public SiteTest {
 protected:
  static void SetUpTestSuite() { server = test::Postgres::start(); }
  static void TearDownTestSuite() { server.reset(); }
  void SetUp() override {
    if (!server) GTEST_SKIP() << "PostgreSQL is not installed; see tools/install-test-servers";
  }

  static std::string address(const std::string& login = "admin:p@ss") { return server->url(login); }
  static std::string settings(const std::string& schema, const std::string& login = "admin:p@ss") {
    return "conn_str = \"" + address(login) + "\"\nschema_name = \"" + schema + "\"\n";
  }
  static std::vector<postgres::Connection::Row> sql(const std::string& statement) {
    return server->sql(statement);
  }
  static void drop_connections() {
    sql("SELECT pg_terminate_backend(pid, 60000) FROM pg_locks WHERE locktype = 'advisory'");
  }

  static inline std::unique_ptr<test::Postgres> server;
};

TEST_F(PgTest, KeepsTheContract) {
  test::check_backend_contract({"pg", settings(R"(odd \"name\"; --)")},
                               {.names_holder = false, .can_be_forced = false});
}

TEST_F(PgTest, ALockExcludesAndIsNamedBeforeAndAfterTheRowExists) {
  ASSERT_TRUE(init("pg", settings("first")));
  for (const char* name : {"t.a", "t.b"}) {
    const auto holder = open({.access = Access::write, .operation = "OperationTypeApply"});
    EXPECT_FALSE(open());
    EXPECT_TRUE(shows("OperationTypeApply by ") && shows("admin@127.0.0.1") && shows("Held for:"));
    EXPECT_EQ(take_codes(), Codes{"state-locked"});
    EXPECT_TRUE(holder->commit(state_of({name}), diagnostics));
  }
}

TEST_F(PgTest, ADroppedLockIsTakenAgainUnlessTheStateChanged) {
  const BackendBlock block("pg", settings("dropped"));
  const auto ours = block.storage();
  LockInfo info = test::sample_lock();
  ASSERT_FALSE(ours->try_lock(info));
  ours->write(test::sample_state(1));
  drop_connections();
  ours->write(test::sample_state(2));
  EXPECT_TRUE(block.storage()->try_lock(info));

  drop_connections();
  const std::string theirs = test::sample_state(3);
  block.storage()->write(theirs);
  EXPECT_THROW(ours->write(test::sample_state(3)), std::runtime_error);
  EXPECT_THROW(ours->write(test::sample_state(4)), std::runtime_error);
  EXPECT_EQ(block.storage()->read(), theirs);
}

TEST_F(PgTest, WhatCannotBeReadIsNotAnEmptyState) {
  ASSERT_TRUE(init("pg", settings("guarded")));
  sql("INSERT INTO guarded.states (name, data) VALUES ('default', '')");
  sql("CREATE ROLE guest LOGIN PASSWORD 'hunter2'");
  EXPECT_FALSE(open());
  EXPECT_FALSE(init("pg", settings("guarded", "guest:hunter2"), {.reconfigure = true}));
  EXPECT_FALSE(init("pg", settings("guarded", "admin:hunter2"), {.reconfigure = true}));
  EXPECT_FALSE(
      init("pg", settings("absent") + "skip_table_creation = true", {.reconfigure = true}));
  EXPECT_FALSE(shows("hunter2"));
  EXPECT_EQ(take_codes(), (Codes{"state-unreadable", "backend-unusable", "backend-unusable",
                                 "backend-unusable"}));
}

TEST_F(PgTest, MigratesSeveralNewWorkspaces) {
  for (const char* workspace : {"default", "blue", "green"}) {
    selection.workspace = workspace;
    store(state_of({std::string("t.") + workspace}));
  }
  ASSERT_TRUE(init("pg", settings("moved"), {.force_copy = true})) << shown();
  EXPECT_EQ(selection.backend->workspaces(), (Names{"default", "blue", "green"}));
  const Value config = Value::object(
      {{"conn_str", Value::string(address())}, {"schema_name", Value::string("moved")}});
  EXPECT_EQ(names_of(read_remote_state(site, "pg", config, "green", diagnostics).value()),
            Names{"t.green"});
}

}  // namespace
}  // namespace loam::backend

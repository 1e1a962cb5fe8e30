#include "base/file.h"
#include "base/strings.h"
#include "server/service_fixture.h"
#include "server/store/chores.h"
#include "server/store/notes.h"

namespace loam::server {
namespace {

/// Databases as released versions left them, one SQL statement on each line.
class ReleasedDatabaseTest : public ServiceFixture {
 protected:
  void open_store() override {}

  void open(const std::string& fixture) {
    create_directories(store_options.data_directory);
    const Connector connect = GetParam() == test::Engine::sqlite
                                  ? sqlite_connector(folder.path("data/loam.db"))
                                  : postgres_connector(store_options.database, {});
    const std::unique_ptr<Connection> connection = connect();
    const std::string dump = read_file(FIXTURES "/" + fixture);
    for (const std::string_view statement : split(trim(dump), '\n')) {
      connection->run(std::string(statement), {});
    }
    store_options.environment.variables["LOAM_SERVER_KEY"] = std::string(32, 'k');
    ServiceFixture::open_store();
  }
};
LOAM_ON_BOTH_DATABASES(ReleasedDatabaseTest);

TEST_P(ReleasedDatabaseTest, VersionOneOpensWholeAndItsWorkGoesOn) {
  open("database-1.sql");
  const auto deployment = get<Deployment>(web);
  EXPECT_EQ(deployment.environment.at("KEY"), "hunter2");
  EXPECT_EQ(deployment.terraform_blueprint.input_values.at("size").input_value.text, "3");
  EXPECT_EQ(call(export_state, web, "", false), deployment.applied_revision);
  EXPECT_EQ(get<Preview>(location + "/previews/a").basis.value().source_digest, "source");
  EXPECT_EQ(get<Token>("tokens/a").secret_hash, "hash");
  store->write([&](Transaction& tx) {
    EXPECT_EQ(read_stream(tx, deployment.applied_revision, log_stream), "one\ntwo\n");
    EXPECT_EQ(find_note(tx, "request/a"), "answer");
    EXPECT_EQ(claim_chore(tx, std::chrono::hours(1)).value().key, "github/a/b#1");
    EXPECT_EQ(list<AuditEntry>(tx, {}).front().action, "deployments.create");
  });
  EXPECT_FALSE(merge("c1"));
  EXPECT_EQ(get<Revision>(run_next()).reviewed, location + "/previews/a");
  EXPECT_EQ(get<Deployment>(web).commit, "c1");
}

}  // namespace
}  // namespace loam::server

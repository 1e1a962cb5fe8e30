#include "server_support/database.h"

#include "base/hash.h"

namespace loam::test {

const Postgres* shared_postgres() {
  static const std::unique_ptr<Postgres> postgres = Postgres::start();
  return postgres.get();
}

void DatabaseTest::SetUp() {
  store_options.data_directory = folder.path("data");
  if (GetParam() == Engine::sqlite) return;
  const Postgres* postgres = shared_postgres();
  if (postgres == nullptr) {
    GTEST_SKIP() << "PostgreSQL is not installed; see tools/install-test-servers";
  }
  const std::string name = "test_" + to_hex(random_bytes(8));
  postgres->sql("CREATE SCHEMA " + name);
  store_options.database = postgres->url() + "&search_path=" + name;
}

std::string engine_name(const testing::TestParamInfo<Engine>& info) {
  return info.param == Engine::sqlite ? "Sqlite" : "Postgres";
}

}  // namespace loam::test

#include <fmt/core.h>

#include <utility>

#include "backend/kinds/postgres/connection.h"
#include "server/store/connection.h"

namespace loam::server {
namespace {

namespace postgres = backend::postgres;

class PostgresConnection final : public Connection {
 public:
  explicit PostgresConnection(const postgres::Target& target) : name_(target.name()) {
    translating([&] { session_.emplace(target); });
  }

  Time begin(Purpose purpose) override {
    const std::string now = "SELECT CAST(EXTRACT(EPOCH FROM clock_timestamp()) * 1000 AS BIGINT)";
    if (purpose == Purpose::read) {
      run("BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY", {});
      return time_from(now);
    }
    // At this level each statement sees what the writer before this one has committed.
    run("BEGIN ISOLATION LEVEL READ COMMITTED", {});
    // A writer that freezes or is cut off must not hold up the others for long.
    run("SELECT set_config('idle_in_transaction_session_timeout', '10s', true),"
        " set_config('lock_timeout', '60s', true)",
        {});
    return time_from(now +
                     " FROM pg_advisory_xact_lock(hashtext('loam'), hashtext(current_schema))");
  }

  std::vector<Row> run(const std::string& sql, const Row& parameters) override {
    std::vector<Row> rows;
    translating([&] { rows = session_->run(sql, parameters); });
    return rows;
  }

 private:
  Time time_from(const std::string& sql) {
    return Time(Time::duration(std::stoll(run(sql, {}).at(0).at(0))));
  }

  void translating(const std::function<void()>& call) const {
    try {
      call();
    } catch (const postgres::Error& error) {
      throw DatabaseError(fmt::format("{}: {}", name_, error.what()));
    }
  }

  std::string name_;
  std::optional<postgres::Connection> session_;
};

}  // namespace

Connector postgres_connector(const std::string& url, const Environment& environment) {
  Environment with_defaults = environment;
  with_defaults.variables.emplace("PGSSLMODE", "prefer");  // libpq's own default.
  with_defaults.variables.emplace("PGAPPNAME", "loam");
  Expected<postgres::Target> target = postgres::Target::read(url, with_defaults);
  if (!target) {
    throw DatabaseError(
        "The database's address is malformed. Write it as "
        "postgres://USER@HOST:PORT/DATABASE, and put the password in PGPASSWORD.");
  }
  return [target = *std::move(target)] { return std::make_unique<PostgresConnection>(target); };
}

}  // namespace loam::server

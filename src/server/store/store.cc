#include "server/store/store.h"

#include <fmt/core.h>

#include <algorithm>
#include <condition_variable>
#include <mutex>
#include <utility>

#include "base/file.h"
#include "base/hash.h"
#include "base/unicode.h"
#include "encryption/aes_gcm.h"
#include "server/model/refusal.h"
#include "server/store/key.h"
#include "server/store/migrations.h"

namespace loam::server {
namespace {

Connector connector_for(const StoreOptions& options) {
  const std::string& database = options.database;
  if (database.starts_with("postgres://") || database.starts_with("postgresql://")) {
    return postgres_connector(database, options.environment);
  }
  if (database.find("://") != std::string::npos) {
    throw std::runtime_error(
        "The database must be a postgres:// URL or the path of an SQLite file.");
  }
  return sqlite_connector(database.empty() ? options.data_directory + "/loam.db" : database);
}

}  // namespace

std::vector<Row> Transaction::run(const std::string& sql, const Row& parameters) {
  // PostgreSQL would cut the one short and fail on the other.
  for (const std::string& parameter : parameters) {
    if (parameter.find('\0') != std::string::npos || !is_valid_utf8(parameter)) {
      throw Refusal(Refusal::Code::invalid_argument, "A name must be UTF-8 without a null byte.");
    }
  }
  return connection_.run(sql, parameters);
}

std::string Transaction::seal(std::string_view plain, std::string_view place) const {
  return to_base64(encryption::aes_gcm_seal(key_, plain, place));
}

std::string Transaction::unseal(std::string_view sealed, std::string_view place) const {
  std::optional<std::string> bytes = from_base64(sealed);
  if (bytes) bytes = encryption::aes_gcm_open(key_, *bytes, place);
  if (!bytes) {
    throw DatabaseError(
        fmt::format("What is stored for {} has been altered. Restore it from a backup.", place));
  }
  return *std::move(bytes);
}

std::string sql_time(Time time) { return std::to_string(time.time_since_epoch().count()); }

std::vector<std::string> first_column(std::vector<Row> rows) {
  std::vector<std::string> column;
  column.reserve(rows.size());
  for (Row& row : rows) column.push_back(std::move(row.at(0)));
  std::ranges::sort(column);
  return column;
}

/// Lends connections to one writer and a few readers at a time.
class Store::Pool {
 public:
  explicit Pool(Connector connect) : connect_(std::move(connect)) {}

  void transact(Connection::Purpose purpose, const std::function<void(Connection&, Time)>& body) {
    const Turn turn(*this, purpose == Connection::Purpose::write ? free_writers_ : free_readers_);
    Time now;
    std::unique_ptr<Connection> connection = begin(purpose, now);
    try {
      body(*connection, now);
    } catch (const DatabaseError&) {
      throw;  // Closing the connection undoes the transaction.
    } catch (...) {
      end(std::move(connection), "ROLLBACK");
      throw;
    }
    end(std::move(connection), "COMMIT");
  }

 private:
  class Turn {
   public:
    Turn(Pool& pool, int& free) : pool_(pool), free_(free) {
      std::unique_lock lock(pool_.mutex_);
      pool_.freed_.wait(lock, [&] { return free_ > 0; });
      --free_;
    }
    Turn(const Turn&) = delete;
    Turn& operator=(const Turn&) = delete;
    ~Turn() {
      const std::lock_guard lock(pool_.mutex_);
      ++free_;
      pool_.freed_.notify_all();
    }

   private:
    Pool& pool_;
    int& free_;
  };

  std::unique_ptr<Connection> take_idle() {
    const std::lock_guard lock(mutex_);
    if (idle_.empty()) return nullptr;
    std::unique_ptr<Connection> connection = std::move(idle_.back());
    idle_.pop_back();
    return connection;
  }

  std::unique_ptr<Connection> begin(Connection::Purpose purpose, Time& now) {
    std::unique_ptr<Connection> connection = take_idle();
    if (connection) {
      try {
        now = connection->begin(purpose);
        return connection;
      } catch (const DatabaseError&) {
        connection.reset();  // The database may have restarted while it lay idle.
      }
    }
    connection = connect_();
    now = connection->begin(purpose);
    return connection;
  }

  void end(std::unique_ptr<Connection> connection, const std::string& statement) {
    connection->run(statement, {});
    const std::lock_guard lock(mutex_);
    idle_.push_back(std::move(connection));
  }

  const Connector connect_;

  std::mutex mutex_;  // Guards the rest.
  std::condition_variable freed_;
  int free_writers_ = 1;
  int free_readers_ = 7;
  std::vector<std::unique_ptr<Connection>> idle_;
};

Store::Store(const StoreOptions& options) : pool_(std::make_unique<Pool>(connector_for(options))) {
  create_directories(options.data_directory, 0700);
  pool_->transact(Connection::Purpose::write, [&](Connection& connection, Time now) {
    Transaction keyless(connection, {}, now);
    migrate(keyless);
    key_ = settle_key(connection, options);
  });
}

Store::~Store() = default;

void Store::transact(Connection::Purpose purpose, const std::function<void(Transaction&)>& body) {
  pool_->transact(purpose, [&](Connection& connection, Time now) {
    Transaction tx(connection, key_, now);
    body(tx);
  });
}

}  // namespace loam::server

#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>

#include "base/environment.h"
#include "server/store/connection.h"

namespace loam::server {

/// All reading and writing happens in one of these. Writing transactions run one at a time across
/// all servers and workers, so each must be short, and must not wait for a network or a process.
class Transaction {
 public:
  Transaction(Connection& connection, std::string_view key, Time now)
      : connection_(connection), key_(key), now_(now) {}

  /// By the database's clock, which all machines share.
  [[nodiscard]] Time now() const { return now_; }
  std::vector<Row> run(const std::string& sql, const Row& parameters = {});

  /// Encrypts. The result opens only for the same `place`, so it cannot be moved to another row.
  [[nodiscard]] std::string seal(std::string_view plain, std::string_view place) const;
  [[nodiscard]] std::string unseal(std::string_view sealed, std::string_view place) const;

 private:
  Connection& connection_;
  std::string_view key_;
  Time now_;
};

[[nodiscard]] std::string sql_time(Time time);
/// Sorted.
[[nodiscard]] std::vector<std::string> first_column(std::vector<Row> rows);

struct StoreOptions {
  std::string data_directory;  // Absolute. Made if it is missing.
  std::string
      database;  // A `postgres://` URL, or an SQLite file. Empty for `loam.db` in the above.
  std::string key_file;     // Empty for `key` in the above, which is made for a new database.
  Environment environment;  // For `PG*`, and `LOAM_SERVER_KEY`, which beats the key file.
};

/// The database, with a pool of connections. Thread-safe.
class Store {
 public:
  /// Brings the schema up to date. Throws `std::runtime_error`, with the cause and the fix, if the
  /// database cannot be reached, is of a newer Loam, or has another key.
  explicit Store(const StoreOptions& options);
  Store(const Store&) = delete;
  Store& operator=(const Store&) = delete;
  ~Store();

  /// Calls `body(Transaction&)` once and gives its result. An exception undoes all that it did.
  template <typename Body>
  auto write(const Body& body) {
    return with_result(Connection::Purpose::write, body);
  }
  template <typename Body>
  auto read(const Body& body) {
    return with_result(Connection::Purpose::read, body);
  }

 private:
  class Pool;

  void transact(Connection::Purpose purpose, const std::function<void(Transaction&)>& body);

  template <typename Body>
  auto with_result(Connection::Purpose purpose, const Body& body) {
    using Result = std::invoke_result_t<const Body&, Transaction&>;
    if constexpr (std::is_void_v<Result>) {
      transact(purpose, std::cref(body));
    } else {
      std::optional<Result> result;
      transact(purpose, [&](Transaction& tx) { result.emplace(body(tx)); });
      return std::move(*result);
    }
  }

  std::unique_ptr<Pool> pool_;
  std::string key_;
};

}  // namespace loam::server

#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <stdexcept>
#include <string>
#include <vector>

#include "base/environment.h"
#include "server/model/records.h"

namespace loam::server {

/// The database cannot be reached, or failed. Whether a commit that threw this took effect is
/// unknown.
class DatabaseError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

using Row = std::vector<std::string>;  // A null reads as empty.

/// A session with SQLite or PostgreSQL, for one thread at a time. Failures throw `DatabaseError`.
class Connection {
 public:
  enum class Purpose : std::uint8_t { read, write };

  virtual ~Connection() = default;
  /// A reader sees one moment. A writer first waits until it is the only one, in any process.
  /// Gives the database's time.
  virtual Time begin(Purpose purpose) = 0;
  /// `$1` and so on in `sql` stand for the parameters.
  virtual std::vector<Row> run(const std::string& sql, const Row& parameters) = 0;
};

using Connector = std::function<std::unique_ptr<Connection>()>;

[[nodiscard]] Connector sqlite_connector(const std::string& path);
[[nodiscard]] Connector postgres_connector(const std::string& url, const Environment& environment);

}  // namespace loam::server

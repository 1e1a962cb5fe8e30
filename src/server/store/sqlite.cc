#include <fmt/core.h>
#include <sqlite3.h>

#include <map>
#include <thread>
#include <utility>

#include "base/shared_library.h"
#include "server/store/connection.h"

namespace loam::server {
namespace {

struct LibSqlite {
  SharedLibrary library{{"libsqlite3.so.0", "the server's database", "libsqlite3-0"}};
  LOAM_LIBRARY_FUNCTION(sqlite3_open_v2);
  LOAM_LIBRARY_FUNCTION(sqlite3_close_v2);
  LOAM_LIBRARY_FUNCTION(sqlite3_busy_handler);
  LOAM_LIBRARY_FUNCTION(sqlite3_errcode);
  LOAM_LIBRARY_FUNCTION(sqlite3_errmsg);
  LOAM_LIBRARY_FUNCTION(sqlite3_prepare_v2);
  LOAM_LIBRARY_FUNCTION(sqlite3_finalize);
  LOAM_LIBRARY_FUNCTION(sqlite3_bind_parameter_index);
  LOAM_LIBRARY_FUNCTION(sqlite3_bind_text64);
  LOAM_LIBRARY_FUNCTION(sqlite3_step);
  LOAM_LIBRARY_FUNCTION(sqlite3_reset);
  LOAM_LIBRARY_FUNCTION(sqlite3_column_count);
  LOAM_LIBRARY_FUNCTION(sqlite3_column_text);
};

const LibSqlite& sqlite() {
  static const LibSqlite library;
  return library;
}

/// For about a minute. SQLite's own pauses grow to 100 ms, so a busy writer would starve the rest.
int wait_for_writer(void*, int attempts) {
  std::this_thread::sleep_for(std::chrono::milliseconds(2));
  return attempts < 30'000 ? 1 : 0;
}

class SqliteConnection final : public Connection {
 public:
  explicit SqliteConnection(std::string path)
      : path_(std::move(path)), handle_(nullptr, sqlite().sqlite3_close_v2) {
    sqlite3* opened = nullptr;
    const int status = sqlite().sqlite3_open_v2(
        path_.c_str(), &opened, SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE, nullptr);
    handle_.reset(opened);
    check(status == SQLITE_OK);
    sqlite().sqlite3_busy_handler(opened, wait_for_writer, nullptr);
    use_write_ahead_log();
    run("PRAGMA synchronous = FULL", {});
  }

  Time begin(Purpose purpose) override {
    run(purpose == Purpose::write ? "BEGIN IMMEDIATE" : "BEGIN", {});
    return std::chrono::floor<Time::duration>(std::chrono::system_clock::now());
  }

  std::vector<Row> run(const std::string& sql, const Row& parameters) override {
    const Statement statement(prepared(sql), sqlite().sqlite3_reset);
    for (std::size_t number = 0; const std::string& parameter : parameters) {
      const int index = sqlite().sqlite3_bind_parameter_index(statement.get(),
                                                              fmt::format("${}", ++number).c_str());
      check(sqlite().sqlite3_bind_text64(statement.get(), index, parameter.data(), parameter.size(),
                                         SQLITE_STATIC, SQLITE_UTF8) == SQLITE_OK);
    }
    std::vector<Row> rows;
    int status = 0;
    while ((status = sqlite().sqlite3_step(statement.get())) == SQLITE_ROW) {
      Row& row = rows.emplace_back();
      for (int column = 0; column < sqlite().sqlite3_column_count(statement.get()); ++column) {
        const unsigned char* text = sqlite().sqlite3_column_text(statement.get(), column);
        row.emplace_back(text != nullptr ? reinterpret_cast<const char*>(text) : "");
      }
    }
    check(status == SQLITE_DONE);
    return rows;
  }

 private:
  using Statement = std::unique_ptr<sqlite3_stmt, int (*)(sqlite3_stmt*)>;

  void check(bool succeeded) const {
    if (succeeded) return;
    throw DatabaseError(fmt::format("{}: {}", path_, sqlite().sqlite3_errmsg(handle_.get())));
  }

  /// Of two processes that make this change at once, SQLite fails one without waiting.
  void use_write_ahead_log() {
    for (int attempts = 0;; ++attempts) {
      try {
        run("PRAGMA journal_mode = WAL", {});
        return;
      } catch (const DatabaseError&) {
        if (attempts == 20 || sqlite().sqlite3_errcode(handle_.get()) != SQLITE_BUSY) throw;
        std::this_thread::sleep_for(std::chrono::milliseconds(50));
      }
    }
  }

  sqlite3_stmt* prepared(const std::string& sql) {
    if (const auto found = statements_.find(sql); found != statements_.end()) {
      return found->second.get();
    }
    sqlite3_stmt* statement = nullptr;
    check(sqlite().sqlite3_prepare_v2(handle_.get(), sql.c_str(), -1, &statement, nullptr) ==
          SQLITE_OK);
    statements_.emplace(sql, Statement(statement, sqlite().sqlite3_finalize));
    return statement;
  }

  std::string path_;
  std::unique_ptr<sqlite3, int (*)(sqlite3*)> handle_;
  std::map<std::string, Statement> statements_;
};

}  // namespace

Connector sqlite_connector(const std::string& path) {
  return [path] { return std::make_unique<SqliteConnection>(path); };
}

}  // namespace loam::server

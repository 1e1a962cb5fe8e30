#include "server/store/store.h"

#include <list>

#include "base/file.h"
#include "base/hash.h"
#include "base/thread.h"
#include "server/store/blobs.h"
#include "server/store/chores.h"
#include "server/store/notes.h"
#include "server/store/tables.h"
#include "server_support/database.h"
#include "support/failure.h"

namespace loam::server {
namespace {

using namespace std::chrono_literals;

using StoreTest = test::DatabaseTest;
LOAM_ON_BOTH_DATABASES(StoreTest);

TEST_P(StoreTest, ScansInTheOrderOfCreationFromAPosition) {
  Store store(store_options);
  store.write([](Transaction& tx) {
    for (int number = 300; number > 0; --number) put(tx, Token{"tokens/" + std::to_string(number)});
    put(tx, Token{"tokens/300", Role::admin});
    erase<Token>(tx, "tokens/1");
  });
  store.read([](Transaction& tx) {
    const std::vector<Token> all = list<Token>(tx, {});
    ASSERT_EQ(all.size(), 299);
    EXPECT_EQ(all.front().role, Role::admin);
    EXPECT_EQ(list<Token>(tx, {.newest_first = true}).front().name, "tokens/2");
    std::int64_t first = 0;
    scan<Token>(tx, {},
                [&](const Token&, std::int64_t position) { return (first = position) < 0; });
    EXPECT_EQ(list<Token>(tx, {.after = first}).front().name, "tokens/299");
    EXPECT_FAILURE(require<Token>(tx, "tokens/1"), R"(There is no token "tokens/1".)");
    EXPECT_FAILURE(find<Token>(tx, std::string("tokens/2\0x", 10)), "null byte");
  });
}

TEST_P(StoreTest, AnExceptionUndoesTheTransaction) {
  Store store(store_options);
  const auto put_and_fail = [](Transaction& tx) {
    put_note(tx, "a", "1", 1h);
    throw std::logic_error("stop");
  };
  EXPECT_THROW(store.write(put_and_fail), std::logic_error);
  EXPECT_FALSE(store.read([](Transaction& tx) { return find_note(tx, "a"); }));
}

TEST_P(StoreTest, WritersOfSeveralStoresTakeTurnsFromTheirFirstStart) {
  const auto count_on = [](Transaction& tx) {
    const int count = std::stoi(find_note(tx, "count").value_or("0")) + 1;
    put_note(tx, "count", std::to_string(count), 1h);
    return count;
  };
  {
    std::list<Thread> threads;
    for (int thread = 0; thread < 4; ++thread) {
      threads.emplace_back([&] {
        Store store(store_options);
        for (int turn = 0; turn < 20; ++turn) store.write(count_on);
      });
    }
  }
  EXPECT_EQ(Store(store_options).write(count_on), 81);
}

TEST_P(StoreTest, KeepsContentEncryptedAndInItsPlace) {
  Store store(store_options);
  const std::string secret = "hunter2-hunter2";
  store.write([&](Transaction& tx) {
    put(tx, Token{.name = "tokens/a", .description = secret});
    put_blob(tx, {"a", Blob::state}, secret);
    append_to_stream(tx, "a", log_stream, secret);
    put_note(tx, "a", secret, 1h);
    schedule_chore(tx, "a", "a", secret);
    for (const std::string table : {"tokens", "blobs", "chunks", "notes", "chores"}) {
      const std::string body = tx.run("SELECT body FROM loam_" + table).at(0).at(0);
      EXPECT_EQ(from_base64(body).value().find(secret), std::string::npos) << table;
    }
    tx.run("UPDATE loam_blobs SET owner = 'b'");
  });
  const auto read_moved = [](Transaction& tx) { return find_blob(tx, {"b", Blob::state}); };
  EXPECT_THROW(store.read(read_moved), DatabaseError);
}

TEST_P(StoreTest, RefusesAnotherKeyNoKeyAndALaterSchema) {
  Store(store_options).write([](Transaction&) {});
  const std::string key = folder.read("data/key");
  folder.write("data/key", std::string(64, 'x'));
  EXPECT_FAILURE(Store{store_options}, "another key");
  folder.write("data/key", "short");
  EXPECT_FAILURE(Store{store_options}, "fewer than 32");
  remove_tree(folder.path("data/key"));
  EXPECT_FAILURE(Store{store_options}, "there is no key");
  store_options.environment.variables["LOAM_SERVER_KEY"] = key;
  Store(store_options).write([](Transaction& tx) {
    tx.run("INSERT INTO loam_migrations VALUES (999, 0)");
  });
  EXPECT_FAILURE(Store{store_options}, "schema version 999");
}

TEST_P(StoreTest, ReadsAStreamFromAnyOffset) {
  Store(store_options).write([](Transaction& tx) {
    std::string whole;
    for (int line = 0; line < 150; ++line) {
      const std::string text = std::to_string(line) + std::string("\0\xFF\n", 3);
      append_to_stream(tx, "run", log_stream, text);
      whole += text;
    }
    for (const std::size_t offset : {0UL, 1UL, 4UL, 500UL, whole.size()}) {
      EXPECT_EQ(read_stream(tx, "run", log_stream, static_cast<std::int64_t>(offset)),
                whole.substr(offset));
    }
    EXPECT_EQ(read_stream(tx, "run", log_stream, 0, 5), whole.substr(0, 8));
    erase_content(tx, "run");
    EXPECT_TRUE(streams_of(tx, "run").empty());
  });
}

TEST_P(StoreTest, AChoreThatIsScheduledWhileItRunsFollowsIt) {
  Store(store_options).write([](Transaction& tx) {
    schedule_chore(tx, "report", "a", "first");
    const Chore first = claim_chore(tx, 1h).value();
    schedule_chore(tx, "report", "a", "second");
    EXPECT_FALSE(has_due_chore(tx));
    finish_chore(tx, first);
    retry_chore(tx, claim_chore(tx, 1h).value(), 0s);
    const Chore second = claim_chore(tx, 0s).value();
    EXPECT_EQ(second.body, "second");
    EXPECT_EQ(second.attempts, 2);
    EXPECT_TRUE(has_due_chore(tx));
    finish_chore(tx, second);
    EXPECT_FALSE(has_due_chore(tx));
  });
}

TEST_P(StoreTest, ANoteExpires) {
  Store(store_options).write([](Transaction& tx) {
    put_note(tx, "old", "x", 0s);
    put_note(tx, "new", "x", 1h);
    EXPECT_FALSE(find_note(tx, "old"));
    erase_expired_notes(tx);
    EXPECT_EQ(first_column(tx.run("SELECT name FROM loam_notes")), Row{"new"});
  });
}

TEST_P(StoreTest, OutlivesTheLossOfItsConnections) {
  if (GetParam() == test::Engine::sqlite) GTEST_SKIP() << "SQLite has none to lose";
  Store store(store_options);
  test::shared_postgres()->sql(
      "SELECT pg_terminate_backend(pid, 60000) FROM pg_stat_activity WHERE application_name = "
      "'loam'");
  EXPECT_FALSE(store.write([](Transaction& tx) { return find_note(tx, "a"); }));
}

}  // namespace
}  // namespace loam::server

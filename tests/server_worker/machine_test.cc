#include "server/worker/run/machine.h"

#include <gtest/gtest.h>

#include <chrono>
#include <filesystem>
#include <string>
#include <string_view>

#include "support/support.h"

namespace loam::server::worker {
namespace {

TEST(WorkersMachine, SweepsOnlyTheCachesThatAreLongUnused) {
  const test::TemporaryDirectory folder;
  Log log([](std::string_view) {});
  const Machine machine({.work_directory = folder.path("work"), .isolation = Isolation::off}, log);
  const auto room_for = [&](const char* key) { return machine.make_room(folder.path(key), key); };
  const Room in_use = room_for("in-use");
  const std::string unused = room_for("unused").cache;
  const std::string used_again = room_for("used-again").cache;
  for (const std::string& cache : {in_use.cache, unused, used_again}) {
    std::filesystem::last_write_time(
        cache, std::filesystem::last_write_time(cache) - std::chrono::days(15));
  }
  EXPECT_EQ(room_for("used-again").cache, used_again);

  machine.sweep();
  EXPECT_EQ(file_kind(in_use.cache), FileKind::directory);
  EXPECT_EQ(file_kind(used_again), FileKind::directory);
  EXPECT_EQ(file_kind(unused), FileKind::missing);
}

}  // namespace
}  // namespace loam::server::worker

#include <gtest/gtest.h>
#include <unistd.h>

#include <atomic>
#include <system_error>

#include "base/cancellation.h"
#include "base/file.h"
#include "base/thread.h"
#include "support/support.h"

namespace loam {
namespace {

TEST(File, ReplacesWholeAndLeavesNothingBehind) {
  const test::TemporaryDirectory folder;
  folder.write("a/b/file", "old");
  replace_file(folder.path("a/b/file"), "new", 0600, Durability::synced);
  EXPECT_EQ(folder.read("a/b/file"), "new");
  EXPECT_THROW(replace_file(folder.path("a/b"), "a folder is in the way"), std::system_error);
  EXPECT_EQ(list_directory(folder.path("a")).size(), 1);
  EXPECT_EQ(read_file_if_present(folder.path("absent")), std::nullopt);
}

TEST(File, NamesThePathInErrors) {
  const test::TemporaryDirectory folder;
  try {
    FAIL() << read_file(folder.path("absent"));
  } catch (const std::system_error& error) {
    EXPECT_EQ(error.what(), "cannot open " + folder.path("absent") + ": No such file or directory");
  }
}

TEST(File, ListsAndRemovesLinksWithoutFollowingThem) {
  const test::TemporaryDirectory folder;
  folder.write("kept/file", "");
  folder.write("gone/z", "");
  ASSERT_EQ(::symlink("../kept", folder.path("gone/link").c_str()), 0);
  const auto entries = list_directory(folder.path("gone"));
  ASSERT_EQ(entries.size(), 2);
  EXPECT_TRUE(entries[0].is_link && entries[0].kind == FileKind::directory);
  EXPECT_EQ(entries[1].kind, FileKind::regular);
  remove_tree(folder.path("gone"));
  EXPECT_FALSE(folder.exists("gone"));
  EXPECT_TRUE(folder.exists("kept/file"));
}

TEST(File, CleansPaths) {
  EXPECT_EQ(clean_path("a//./b/../../../c/"), "../c");
  EXPECT_EQ(clean_path("/../a"), "/a");
  EXPECT_EQ(clean_path(""), ".");
  EXPECT_EQ(resolve_path("/base", "../x"), "/x");
  EXPECT_EQ(resolve_path("/base", "/x"), "/x");
  EXPECT_EQ(parent_path("/a"), "/");
  EXPECT_EQ(parent_path("a"), ".");
  EXPECT_EQ(file_name("/a/b/"), "b");
}

TEST(Threads, RunEachIndexOnceAndPassOnFailures) {
  std::atomic<std::size_t> sum = 0;
  parallel_for(100, [&](std::size_t index) { sum += index; });
  EXPECT_EQ(sum, 4950);
  EXPECT_THROW(parallel_for(9, [](std::size_t) { throw std::runtime_error("x"); }),
               std::runtime_error);
}

TEST(Cancellation, ReactsOnceAndOnlyWhileSubscribed) {
  Cancellation cancellation;
  std::string seen;
  {
    const Cancellation::Subscription gone(cancellation, [&] { seen += "gone"; });
  }
  const Cancellation::Subscription early(cancellation, [&] { seen += "early"; });
  EXPECT_TRUE(cancellation.sleep_for(std::chrono::milliseconds(0)));
  {
    const Thread other([&] { cancellation.request(); });
    EXPECT_FALSE(cancellation.sleep_for(std::chrono::hours(1)));
  }
  cancellation.request();
  const Cancellation::Subscription late(cancellation, [&] { seen += " late"; });
  EXPECT_EQ(seen, "early late");
}

TEST(Diagnostics, SortDropsRepeatsAndKeepsSourcesAlive) {
  Diagnostics diagnostics;
  {
    const SourcePtr file = test::source("one two");
    diagnostics.add({.code = "second", .summary = "B"}).at({file.get(), 4, 7});
    diagnostics.add({.code = "first", .summary = "A"}).at({file.get(), 0, 3});
    diagnostics.add({.code = "second", .summary = "B"}).at({file.get(), 4, 7});
    diagnostics.add({Severity::warning, "warning", "W"}).at({file.get(), 4, 7});
  }
  diagnostics.sort();
  EXPECT_EQ(test::codes(diagnostics), (test::Codes{"warning", "first", "second"}));
  EXPECT_EQ(diagnostics.error_count(), 2);
  EXPECT_EQ(diagnostics.begin()->range.text(), "two");
}

}  // namespace
}  // namespace loam

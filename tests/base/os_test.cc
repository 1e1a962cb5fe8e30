#include <gtest/gtest.h>

#include <array>
#include <cerrno>

#include "base/os/files.h"
#include "base/os/locks.h"
#include "base/os/sockets.h"
#include "base/os/streams.h"
#include "support/support.h"

namespace loam::os {
namespace {

TEST(Os, OverwritingKeepsTheFileAndDropsItsTail) {
  const test::TemporaryDirectory folder;
  folder.write("a", "a long text", 0600);
  ASSERT_TRUE(make_hard_link(folder.path("a"), folder.path("b")));
  overwrite_file(open_file(folder.path("a"), Opening::write).get(), "short", "a");
  EXPECT_EQ(folder.read("b"), "short");
  EXPECT_EQ(file_status(folder.path("b"))->permissions, 0600U);
}

TEST(Os, AFailureLeavesItsCause) {
  const test::TemporaryDirectory folder;
  ASSERT_TRUE(make_symbolic_link("nowhere", folder.path("link")));
  EXPECT_EQ(link_status(folder.path("link"))->type, FileType::link);
  EXPECT_FALSE(file_status(folder.path("link")));
  EXPECT_EQ(errno, ENOENT);
  EXPECT_FALSE(open_file(folder.path("link"), Opening::create_new));
  EXPECT_EQ(errno, EEXIST);
  EXPECT_FALSE(open_file(folder.path("link"), Opening::lock_file));
  EXPECT_EQ(errno, ELOOP);
}

TEST(Os, LocksAndLeasesExcludeTheirOwnKindWithinAProcess) {
  const test::TemporaryDirectory folder;
  const Descriptor one = open_file(folder.path("a"), Opening::update_or_create);
  const Descriptor other = open_file(folder.path("a"), Opening::update);
  EXPECT_TRUE(try_lock_file(one.get(), "a"));
  EXPECT_FALSE(try_lock_file(other.get(), "a"));
  take_shared_lease(other.get());
  EXPECT_FALSE(try_only_lease(one.get()));
  discard_file(folder.path("a"));
  EXPECT_FALSE(is_still_at(one.get(), folder.path("a")));
}

TEST(Os, WaitingTellsWhichStreamIsReady) {
  auto ends = socket_pair();
  const int reader = ends->front().get();
  const Wakeup wakeup;
  std::array<char, 8> buffer{};
  EXPECT_EQ(receive_now(reader, buffer), std::nullopt);
  ASSERT_TRUE(send_bytes(ends->back().get(), "hi"));
  EXPECT_EQ(wait_for_input({reader, wakeup.fd(), -1}), (std::vector{true, false, false}));
  EXPECT_EQ(read_some(reader, buffer), "hi");
  wakeup.signal();
  EXPECT_EQ(wait_for_input({reader, wakeup.fd()}), (std::vector{false, true}));
  ends->back() = Descriptor();
  EXPECT_EQ(read_some(reader, buffer), "");
}

}  // namespace
}  // namespace loam::os

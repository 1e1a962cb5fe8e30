#include "upgrade/landing/landing.h"

#include <gtest/gtest.h>

#include <optional>
#include <string>

#include "base/os/files.h"
#include "upgrade/go_proxy.h"
#include "upgrade/landing/journal.h"
#include "upgrade/providers/working_copy.h"

namespace loam::upgrade {
namespace {

class Landings : public testing::Test {
 protected:
  Landings() {
    tree.write("a/kept.tf", "old\xff", 0600);
    tree.write("b/deep/gone.py", "gone", 0755);
    before = test::snapshot(tree.path());
  }

  std::optional<Landing> begin(const std::string& folder = "a") {
    diagnostics = {};
    return Landing::begin({tree.path(folder)}, environment, diagnostics);
  }

  test::TemporaryDirectory tree;
  test::TemporaryDirectory home;
  Environment environment{{{"HOME", home.path()}, {"TMPDIR", home.path()}}};
  FileChanges changes{{tree.path("a/kept.tf"), "old\xff", "new"},
                      {tree.path("b/deep/gone.py"), "gone", std::nullopt},
                      {tree.path("c/d/made.py"), std::nullopt, "made"}};
  test::Files before;
  Diagnostics diagnostics;
};

TEST_F(Landings, ChangeEverythingAndKeepModes) {
  ASSERT_TRUE(begin()->land(changes, diagnostics));
  EXPECT_EQ(test::snapshot(tree.path()).at(tree.path("a/kept.tf")), "600 new");
  EXPECT_EQ(tree.read("c/d/made.py"), "made");
  EXPECT_FALSE(tree.exists("b"));
  EXPECT_TRUE(begin());
  EXPECT_TRUE(diagnostics.empty());
}

TEST_F(Landings, AreTakenBackAfterAKillAtAnyPoint) {
  for (std::size_t done = 0; done <= changes.size(); ++done) {
    {
      const std::optional<Landing> killed =
          Landing::begin({tree.path("a"), tree.path("b")}, environment, diagnostics);
      std::ignore = killed->prepare(changes);
      for (std::size_t i = 0; i < done; ++i) Landing::put_in_place(changes[i]);
    }
    EXPECT_TRUE(begin("b"));
    EXPECT_EQ(test::codes(diagnostics), test::Codes{"upgrade-taken-back"});
    EXPECT_EQ(test::snapshot(tree.path()), before) << done;
  }
}

TEST_F(Landings, LeaveLaterEditsAlone) {
  std::ignore = begin()->prepare(changes);
  tree.write("a/kept.tf", "mine");
  EXPECT_FALSE(begin()->land(changes, diagnostics));
  EXPECT_EQ(test::codes(diagnostics), (test::Codes{"upgrade-taken-back", "upgrade-file-changed"}));
  EXPECT_EQ(tree.read("a/kept.tf"), "mine");
}

TEST_F(Landings, ChangeNothingIfAWriteFails) {
  // A folder cannot be made below a file, nor a file be renamed over a folder.
  for (const char* name : {"a/kept.tf/below", "c/d"}) {
    FileChanges failing = changes;
    failing.push_back({tree.path(name), std::nullopt, "x"});
    EXPECT_FALSE(begin()->land(failing, diagnostics));
    EXPECT_EQ(test::codes(diagnostics), test::Codes{"upgrade-not-written"});
    EXPECT_EQ(test::snapshot(tree.path()), before) << name;
  }
}

TEST_F(Landings, ExcludeEachOtherAndNeedACache) {
  const std::optional<Landing> first = begin();
  EXPECT_FALSE(begin());
  EXPECT_EQ(test::codes(diagnostics), test::Codes{"upgrade-in-progress"});
  environment = {};
  EXPECT_FALSE(begin("b"));
  EXPECT_EQ(test::codes(diagnostics), test::Codes{"upgrade-needs-cache"});
}

TEST(LandingJournalFormat, Version1StaysReadable) {
  const std::string text = read_file(UPGRADE_FIXTURES "/landing-1.json");
  const std::optional<LandingJournal> journal = LandingJournal::parse(text);
  ASSERT_TRUE(journal);
  EXPECT_EQ(journal->files.at(0).path, "/infra/main.tf");
  EXPECT_EQ(journal->files.at(0).before, "old");
  EXPECT_EQ(journal->files.at(0).mode, 0640U);
  EXPECT_EQ(journal->files.at(1).before, std::nullopt);
  EXPECT_EQ(journal->text(), text);
  EXPECT_FALSE(LandingJournal::parse(text.substr(0, text.size() / 2)));
}

TEST_F(Landings, AWorkingCopyKeepsWritesFromTheOriginals) {
  ASSERT_TRUE(os::make_symbolic_link("../b/deep/gone.py", tree.path("a/near")));
  ASSERT_TRUE(os::make_symbolic_link(tree.path("b/deep"), tree.path("a/far")));
  before = test::snapshot(tree.path());
  {
    WorkingCopy copy(environment);
    copy.take(tree.path("a"));
    EXPECT_EQ(read_file(copy.path(tree.path("a/../b/deep/gone.py"))), "gone");
    copy.write(tree.path("a/near"), "edited");
    EXPECT_EQ(read_file(copy.path(tree.path("a/far/gone.py"))), "edited");
    copy.track(tree.path("a/far"));
    replace_file(copy.path(tree.path("a/far/more.py")), "more");
    replace_file(copy.path(tree.path("a/untracked")), "stray");
    changes = copy.changes();
  }
  EXPECT_EQ(test::snapshot(tree.path()), before);
  ASSERT_EQ(changes.size(), 2U);
  EXPECT_EQ(changes[0].path, tree.path("b/deep/gone.py"));
  EXPECT_EQ(changes[0].before, "gone");
  EXPECT_EQ(changes[1].after, "more");
}

}  // namespace
}  // namespace loam::upgrade

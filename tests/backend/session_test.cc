#include <fcntl.h>
#include <sys/stat.h>

#include <algorithm>

#include "backend/fixture.h"
#include "base/file.h"

namespace loam::backend {
namespace {

using SessionTest = BackendTest;

struct stat status_of(const std::string& path) {
  struct stat status{};
  EXPECT_EQ(::stat(path.c_str(), &status), 0) << path;
  return status;
}

TEST_F(SessionTest, LockingAloneLeavesNoFiles) {
  EXPECT_FALSE(open()->has_state());
  EXPECT_TRUE(list_directory(folder.path()).empty());
}

TEST_F(SessionTest, TheSerialRisesOnlyWithAChangeAndTheLineageStays) {
  store(state_of({"t.a"}));
  const state::State first = stored();
  EXPECT_EQ(first.serial, 1U);
  store(state_of({"t.a"}));
  EXPECT_EQ(stored().serial, 1U);
  EXPECT_FALSE(folder.exists("terraform.tfstate.backup"));
  store(state_of({"t.b"}));
  EXPECT_EQ(stored().serial, 2U);
  EXPECT_EQ(stored().lineage, first.lineage);
  EXPECT_EQ(names_of(stored("terraform.tfstate.backup")), Names{"t.a"});
  EXPECT_EQ(file_kind(journal_path()), FileKind::missing);
}

TEST_F(SessionTest, RewritesInPlaceAndKeepsTheBackupAsPrivate) {
  store(state_of({"t.a", "t.b"}));
  ::chmod(folder.path("terraform.tfstate").c_str(), 0600);
  const auto inode = status_of(folder.path("terraform.tfstate")).st_ino;
  store(state_of({"t.a"}));
  EXPECT_EQ(names_of(stored()), Names{"t.a"});
  EXPECT_EQ(status_of(folder.path("terraform.tfstate")).st_ino, inode);
  EXPECT_EQ(status_of(folder.path("terraform.tfstate.backup")).st_mode & 0777, 0600U);
}

TEST_F(SessionTest, ALargeStateIsBackedUpAndStoredAsASmallOneIs) {
  store(state_of({"t.a"}));
  state::State large;
  large.put(test::address_of("t.large"), test::builtin_provider(),
            test::instance_with(std::string(300'000, 'x')));
  store(large);
  EXPECT_TRUE(state::same_content(stored(), large));
  EXPECT_EQ(names_of(stored("terraform.tfstate.backup")), Names{"t.a"});
}

TEST_F(SessionTest, WritesToAFileThatWasReplacedMeanwhile) {
  const auto session = open();
  replace_file(folder.path("terraform.tfstate"), "");
  EXPECT_TRUE(session->commit(state_of({"t.a"}), diagnostics));
  EXPECT_EQ(names_of(stored()), Names{"t.a"});
}

TEST_F(SessionTest, DatedBackupsNeverOverwriteEachOther) {
  store(state_of({"t.a"}));
  for (const char* address : {"t.b", "t.c"}) {
    open({.access = Access::write, .dated_backup = true})->commit(state_of({address}), diagnostics);
  }
  const auto entries = list_directory(folder.path());
  EXPECT_EQ(std::count_if(entries.begin(), entries.end(),
                          [](const auto& entry) { return entry.name.ends_with(".backup"); }),
            2);
}

TEST_F(SessionTest, StateOutLeavesTheInputAlone) {
  store(state_of({"t.a"}));
  const std::string input = folder.read("terraform.tfstate");
  selection = select({.state_out = "out/s.tfstate", .backup = "-"});
  EXPECT_EQ(names_of(open()->state()), Names{"t.a"});
  store(state_of({"t.a"}));
  EXPECT_EQ(folder.read("out/s.tfstate"), input);
  store(state_of({"t.b"}));
  EXPECT_EQ(folder.read("terraform.tfstate"), input);
  EXPECT_FALSE(folder.exists("out/s.tfstate.backup"));
}

TEST_F(SessionTest, KeepsHintsForTheProvidersInUse) {
  const address::Provider used = address::Provider::builtin();
  open(
      {.access = Access::write, .provider_versions = {{used, "1.0.0"}, {{"h", "o", "t"}, "2.0.0"}}})
      ->commit(state_of({"t.a"}), diagnostics);
  store(state_of({"t.b"}));
  EXPECT_EQ(stored().provider_versions,
            (std::map<address::Provider, std::string>{{used, "1.0.0"}}));
}

TEST_F(SessionTest, TheLockExcludesOtherRunsAndOtherEngines) {
  const auto holder = open({.access = Access::plan, .operation = "holding"});
  EXPECT_FALSE(open());
  EXPECT_NE(diagnostics.begin()->detail.find("holding"), std::string::npos);
  EXPECT_EQ(take_codes(), Codes{"state-locked"});
  EXPECT_TRUE(open(Access::read));
  EXPECT_TRUE(open({.access = Access::plan, .lock = {.enabled = false}}));

  const Descriptor other(::open(folder.path("terraform.tfstate").c_str(), O_RDWR | O_CLOEXEC));
  struct flock classic{.l_type = F_WRLCK};
  EXPECT_NE(::fcntl(other.get(), F_SETLK, &classic), 0);
  EXPECT_THROW(selection.backend->storage("default")->force_unlock("id"), std::runtime_error);
}

TEST_F(SessionTest, WaitsForTheLockUntilItIsFreeOrTheWaitIsCancelled) {
  auto holder = open();
  Cancellation cancellation;
  LockOptions lock{.timeout = std::chrono::hours(1), .cancellation = &cancellation};
  lock.on_wait = [&] { cancellation.request(); };
  EXPECT_FALSE(open({.access = Access::write, .lock = lock}));
  lock.cancellation = nullptr;
  lock.on_wait = [&] { holder.reset(); };
  EXPECT_TRUE(open({.access = Access::write, .lock = lock}));
}

TEST_F(SessionTest, ReportsAPlaceThatCannotBeUsed) {
  folder.write("file", "");
  selection = select({.state = "file/s.tfstate"});
  EXPECT_FALSE(open());
  selection = select({.state = "."});
  EXPECT_FALSE(open(Access::read));
  EXPECT_EQ(take_codes(), (Codes{"state-lock-failed", "state-unreadable"}));
}

TEST_F(SessionTest, LeavesADamagedStateAlone) {
  folder.write("terraform.tfstate", "{\"version\": 4,");
  EXPECT_FALSE(open(Access::replace));
  EXPECT_EQ(take_codes(), Codes{"state-damaged"});
  EXPECT_EQ(folder.read("terraform.tfstate"), "{\"version\": 4,");
}

TEST_F(SessionTest, AFailedBackupStopsAnEditButNotAnApply) {
  store(state_of({"t.a"}));
  selection = select({.backup = "missing/backup"});
  EXPECT_FALSE(open()->commit({}, diagnostics));
  EXPECT_EQ(names_of(stored()), Names{"t.a"});

  const auto session = open();
  session->begin(session->state());
  create(*session, "t.b");
  EXPECT_TRUE(session->commit(state_of({"t.a", "t.b"}), diagnostics));
  EXPECT_EQ(take_codes(), (Codes{"state-not-saved", "backup-failed"}));
}

}  // namespace
}  // namespace loam::backend

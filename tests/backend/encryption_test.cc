#include "encryption/encryption.h"

#include <algorithm>

#include "backend/fixture.h"
#include "backend/journal_seal.h"
#include "base/file.h"
#include "hcl/scope.h"

namespace loam::backend {
namespace {

/// Keys by passphrase, so that each cipher has metadata of its own, as each run does.
encryption::Cipher passphrase_cipher(const std::string& passphrase = "a long enough passphrase") {
  Diagnostics diagnostics;
  const Environment environment{{{"TF_ENCRYPTION", R"(
    key_provider "pbkdf2" "k" {
      passphrase    = ")" + passphrase + R"("
      iterations    = 200000
      hash_function = "sha256"
    }
    method "aes_gcm" "m" { keys = key_provider.pbkdf2.k }
    state { method = method.aes_gcm.m })"}}};
  return encryption::load({}, hcl::Scope(), "/", environment, diagnostics).value().state;
}

class EncryptedSession : public BackendTest {
 protected:
  EncryptedSession() { selection.cipher = passphrase_cipher(); }

  /// Leaves the journal of a run that ended while it was storing `next`.
  void crash_while_storing(const state::State& next) {
    const std::string plain = state::write_state(next);
    const std::string stored = selection.cipher.seal(plain);
    JournalFile(folder.path(), "terraform.tfstate", selection.cipher)
        .start(journal_opening({}, {}, plain) + storing_entry(content_hash(stored), 1));
    folder.write("terraform.tfstate", stored);
  }
};

TEST(EncryptedJournal, ReadsVersionOneCutAtAnyByteOrChanged) {
  const JournalSeal seal(passphrase_cipher());
  const std::string whole = read_file(FIXTURES "/encrypted-journal-1.txt");
  const std::string entries = *seal.open(whole);
  const auto replay = read_journal(entries);
  EXPECT_EQ(names_of(*replay->state), (Names{"terraform_data.lost", "terraform_data.made"}));

  const std::size_t frames = whole.find("}\n") + 2;
  for (std::size_t size = 0; size < whole.size(); ++size) {
    const Expected<std::string> part = seal.open(whole.substr(0, size));
    ASSERT_TRUE(part && entries.starts_with(*part)) << size;
    if (size < frames || whole[size] == '\n' || whole[size + 1] == '=') continue;
    std::string changed = whole;
    changed[size] = changed[size] == 'A' ? 'B' : 'A';
    const auto found = read_journal(*seal.open(changed));
    ASSERT_TRUE(!found || found->damaged) << size;
  }
  EXPECT_FALSE(JournalSeal({}).open(whole));
  EXPECT_FALSE(seal.open(entries));
}

TEST_F(EncryptedSession, AJournalUnderAnotherKeyIsKept) {
  {
    const auto session = open();
    session->begin({});
    create(*session, "t.made");
  }
  const encryption::Cipher right =
      std::exchange(selection.cipher, passphrase_cipher("another long passphrase"));
  EXPECT_FALSE(open());
  EXPECT_EQ(take_codes(), Codes{"journal-unfit"});
  selection.cipher = right;
  EXPECT_EQ(names_of(open()->state()), Names{"t.made"});
}

TEST_F(EncryptedSession, OnlyOurOwnTornWriteIsRestored) {
  for (const bool cut : {true, false}) {
    crash_while_storing(state_of({"t.new"}));
    std::string torn = folder.read("terraform.tfstate");
    folder.write("terraform.tfstate", cut ? torn.substr(0, 300) : torn.replace(400, 8, "AAAAAAAA"));
    EXPECT_EQ(names_of(open()->state()), Names{"t.new"});
    EXPECT_EQ(take_codes(), Codes{"state-recovered"});
  }
  crash_while_storing(state_of({"t.new"}));
  const std::string theirs =
      passphrase_cipher("another long passphrase").seal(state::write_state(state_of({"t.theirs"})));
  folder.write("terraform.tfstate", theirs);
  EXPECT_FALSE(open());
  EXPECT_EQ(take_codes(), Codes{"state-undecryptable"});
  EXPECT_EQ(folder.read("terraform.tfstate"), theirs);
}

TEST_F(EncryptedSession, TheRescueCopyIsEncrypted) {
  const auto session = open({.access = Access::write,
                             .lock = {.enabled = false},
                             .snapshot_interval = std::chrono::hours(1)});
  session->begin({});
  create(*session, "t.made");
  remove_tree(folder.path("terraform.tfstate"));
  create_directories(folder.path("terraform.tfstate"));
  folder.write("errored.tfstate", state::write_state(state_of({"t.earlier"})));
  EXPECT_FALSE(session->commit(state_of({"t.made"}), diagnostics));
  const auto files = list_directory(folder.path());
  EXPECT_TRUE(std::ranges::any_of(files, [&](const DirectoryEntry& file) {
    return file.name.starts_with("errored.tfstate.") &&
           encryption::is_sealed(folder.read(file.name));
  }));
  EXPECT_NE(selection.cipher.open(folder.read("errored.tfstate")).plain.find("made"),
            std::string::npos);
}

}  // namespace
}  // namespace loam::backend

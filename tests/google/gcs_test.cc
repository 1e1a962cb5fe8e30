#include <gtest/gtest.h>

#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

#include "backend_contract/contract.h"
#include "base/hash.h"
#include "google/fake_storage.h"

namespace loam::test {
namespace {

class GcsTest : public testing::Test {
 protected:
  [[nodiscard]] BackendBlock block(const std::string& more = "", const std::string& bucket = "b",
                                   const std::string& token = "t") const {
    return {"gcs",
            "bucket = \"" + bucket + "\"\n" + more,
            {{{"GOOGLE_STORAGE_CUSTOM_ENDPOINT", store.endpoint() + "b"},
              {"GOOGLE_OAUTH_ACCESS_TOKEN", token}}}};
  }
  static std::string key_setting(char byte) {
    return "encryption_key = \"" + to_base64(std::string(32, byte)) + "\"\n";
  }

  FakeStorage store;
};

TEST_F(GcsTest, KeepsTheContract) { check_backend_contract(block("prefix = \"team/app\"")); }

TEST_F(GcsTest, WritesNothingOverAnotherRunOnceItsLockIsBroken) {
  check_broken_lock_is_noticed(block());
}

TEST_F(GcsTest, KnowsItsOwnLockWhenEveryReplyToItIsLost) {
  store.set_fault([](const HttpRequest& request, HttpReply& reply) {
    if (request.method == "POST") reply = {503, "", {{"Retry-After", "3600"}}};
  });
  const auto storage = block().storage();
  backend::LockInfo lock = sample_lock();
  ASSERT_FALSE(storage->try_lock(lock));
  storage->unlock();
  EXPECT_TRUE(store.objects().empty());
}

TEST_F(GcsTest, KnowsItsOwnLockWhenNoReplyToItIsUsable) {
  store.set_fault([](const HttpRequest& request, HttpReply& reply) {
    if (request.method == "POST") reply = {307, "", {{"Location", "nowhere:"}}};
  });
  backend::LockInfo lock = sample_lock();
  ASSERT_FALSE(block().storage()->try_lock(lock));
  EXPECT_EQ(lock.id, store.objects().at("default.tflock").generation);
}

TEST_F(GcsTest, LaysObjectsOutUnderThePrefix) {
  store.put("a b/deeper/other.tfstate", "x");
  store.put("a b/notes.txt", "x");
  store.put("a bc.tfstate", "x");
  const BackendBlock settings = block("prefix = \"/a b/\"");
  const auto storage = settings.storage("blue");
  backend::LockInfo lock = sample_lock();
  ASSERT_FALSE(storage->try_lock(lock));
  storage->write("state");
  EXPECT_EQ(store.objects().at("a b/blue.tfstate").bytes, "state");
  EXPECT_EQ(store.objects().at("a b/blue.tflock").generation, lock.id);
  EXPECT_EQ(lock.path, "gs://b/a b/blue.tflock");
  EXPECT_EQ(settings.open()->workspaces(), (std::vector<std::string>{"default", "blue"}));
}

TEST_F(GcsTest, EncryptsTheStateButNotTheLock) {
  const auto storage = block(key_setting('a')).storage();
  backend::LockInfo lock = sample_lock();
  ASSERT_FALSE(storage->try_lock(lock));
  storage->write("state");
  EXPECT_EQ(storage->read(), "state");
  EXPECT_EQ(store.objects().at("default.tflock").key_hash, "");
  EXPECT_THROW(std::ignore = block(key_setting('b')).storage()->read(), std::runtime_error);
  EXPECT_THROW(std::ignore = block().storage()->read(), std::runtime_error);

  const BackendBlock from_file = block("encryption_key = \"key.txt\"");
  from_file.folder.write("key.txt", to_base64(std::string(32, 'a')) + "\n");
  EXPECT_EQ(from_file.storage()->read(), "state");

  block("kms_encryption_key = \"projects/p/k\"").storage()->write("state");
  EXPECT_EQ(store.objects().at("default.tfstate").kms_key, "projects/p/k");
}

TEST_F(GcsTest, RefusesUnusableKeys) {
  EXPECT_EQ(block("encryption_key = \"c2hvcnQ=\"").problems().size(), 1U);
  EXPECT_EQ(block(key_setting('a') + "kms_encryption_key = \"k\"").problems().size(), 1U);
}

TEST_F(GcsTest, OnlyAMissingObjectIsNoState) {
  EXPECT_EQ(block().storage()->read(), "");
  EXPECT_THROW(std::ignore = block("", "other").storage()->read(), std::runtime_error);
  EXPECT_THROW(std::ignore = block("", "b", "wrong").storage()->read(), std::runtime_error);
  store.put("default.tfstate", "");
  EXPECT_THROW(std::ignore = block().storage()->read(), std::runtime_error);
  store.put("default.tfstate", "state");
  store.set_fault([](const HttpRequest&, HttpReply& reply) { reply.body = "stale"; });
  EXPECT_THROW(std::ignore = block().storage()->read(), std::runtime_error);
}

TEST_F(GcsTest, AsksOnceMoreWhenATokenIsRefused) {
  store.put("default.tfstate", "state");
  store.set_fault([refuse = true](const HttpRequest&, HttpReply& reply) mutable {
    if (std::exchange(refuse, false)) reply = {401};
  });
  EXPECT_EQ(block().storage()->read(), "state");
}

TEST_F(GcsTest, SurvivesTheLossOfEveryOtherReply) {
  store.set_fault([lose = false](const HttpRequest&, HttpReply& reply) mutable {
    lose = !lose;
    if (lose) reply = {503};
  });
  const auto storage = block().storage();
  backend::LockInfo lock = sample_lock();
  ASSERT_FALSE(storage->try_lock(lock));
  EXPECT_EQ(lock.id, store.objects().at("default.tflock").generation);
  storage->write("state");
  storage->unlock();
  EXPECT_EQ(store.objects().size(), 1U);
}

}  // namespace
}  // namespace loam::test

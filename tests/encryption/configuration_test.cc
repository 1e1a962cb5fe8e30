#include "base/strings.h"
#include "encryption/fixture.h"

namespace loam::encryption {
namespace {

constexpr const char* use_m = "state { method = method.aes_gcm.m }\n";
constexpr const char* plain_method = "method \"unencrypted\" \"u\" {}\n";

TEST_F(EncryptionTest, TheEnvelopeShowsOnlySerialAndLineage) {
  const std::string block = fixed("m", "1") + use_m;
  const std::string stored = cipher(block).seal(sample);
  EXPECT_TRUE(stored.starts_with(R"({"serial":7,"lineage":"l","meta":{},"encrypted_data":")"));
  EXPECT_FALSE(mentions(stored, "classified"));
  EXPECT_NE(stored, cipher(block).seal(sample));
  EXPECT_TRUE(is_sealed(stored));
  EXPECT_FALSE(is_sealed(R"({"outputs":{"encryption_version":"v0"}})"));
  EXPECT_EQ(cipher(block).open(stored).plain, sample);
  EXPECT_FALSE(cipher(block).open(stored).by_fallback);
  EXPECT_EQ(cipher(block).open("").plain, "");
}

TEST_F(EncryptionTest, WhatIsWronglyKeyedCutOrChangedDoesNotOpen) {
  const Cipher reader = cipher(fixed("m", "1") + use_m);
  const std::string stored = reader.seal(sample);
  EXPECT_TRUE(mentions(refusal(cipher(fixed("m", "9") + use_m), stored), "the key is wrong"));
  EXPECT_TRUE(mentions(refusal(cipher(fixed("m", "1", "aad = [1]") + use_m), stored), "is wrong"));
  EXPECT_TRUE(mentions(refusal(reader, sample), "it is not encrypted"));
  EXPECT_TRUE(
      mentions(refusal(reader, replace_all(stored, "\"v0\"", "\"v9\"")), "unknown version"));
  for (std::size_t size = 1; size < stored.size(); ++size) {
    EXPECT_THROW(std::ignore = reader.open(stored.substr(0, size)), Error) << size;
  }
  const std::size_t data = stored.find("_data\":\"") + 8;
  for (std::size_t at = data; at < stored.find('"', data) - 4; ++at) {
    std::string changed = stored;
    changed[at] = changed[at] == 'A' ? 'B' : 'A';
    EXPECT_THROW(std::ignore = reader.open(changed), Error) << at;
  }
}

TEST_F(EncryptionTest, FallbacksReadAndTheFirstMethodWrites) {
  const std::string old_stored = cipher(fixed("m", "1") + use_m).seal(sample);
  const Cipher rolling = cipher(fixed("m", "2") + fixed("old", "1") + plain_method + R"(state {
    method = method.aes_gcm.m
    fallback {
      method = method.aes_gcm.old
      fallback { method = method.unencrypted.u }
    }
  })");
  EXPECT_EQ(test::codes(diagnostics), test::Codes{"unencrypted-method"});
  for (const std::string& stored : {old_stored, std::string(sample)}) {
    EXPECT_EQ(rolling.open(stored).plain, sample);
    EXPECT_TRUE(rolling.open(stored).by_fallback);
  }
  EXPECT_EQ(cipher(fixed("m", "2") + use_m).open(rolling.seal(sample)).plain, sample);

  const Cipher plain =
      cipher(std::string(plain_method) + "state { method = method.unencrypted.u }");
  EXPECT_EQ(plain.seal(sample), sample);
  EXPECT_FALSE(plain.open(sample).by_fallback);
  EXPECT_TRUE(mentions(refusal(plain, old_stored), "it is encrypted"));
}

TEST_F(EncryptionTest, TheVariableOverridesArgumentByArgument) {
  const std::string stored = cipher(fixed("m", "1", "aad = [2]") + use_m).seal(sample);
  const std::string block = fixed("m", "1", "aad = [1]") + "state { enforced = true }";
  for (const char* variable :
       {"method \"aes_gcm\" \"m\" { aad = [2] }\nstate { method = method.aes_gcm.m }",
        R"( {"method":{"aes_gcm":{"m":{"aad":[2]}}},"state":{"method":"method.aes_gcm.m"}})"}) {
    EXPECT_EQ(cipher(block, variable).open(stored).plain, sample);
  }
  EXPECT_FALSE(read(block, std::string(plain_method) + R"(state {
    enforced = false
    method = method.unencrypted.u
  })"));
  EXPECT_EQ(test::codes(diagnostics), (test::Codes{"unencrypted-method", "encryption-enforced"}));
}

TEST_F(EncryptionTest, JsonNamesAKeyProviderWithOrWithoutATemplate) {
  for (const std::string keys : {"key_provider.external.k", "${key_provider.external.k}"}) {
    EXPECT_TRUE(cipher("", R"({"key_provider":{"external":{"k":{"command":["x"]}}},
      "state":{"method":"method.aes_gcm.m"},"method":{"aes_gcm":{"m":{"keys":")" +
                               keys + "\"}}}}")
                    .encrypts());
  }
}

TEST_F(EncryptionTest, APlanIsEncryptedOnlyByItsOwnBlock) {
  const std::string block = fixed("m", "1") + use_m;
  EXPECT_FALSE(read(block).value().plan.encrypts());
  EXPECT_TRUE(read(block + "plan { method = method.aes_gcm.m }").value().plan.encrypts());
}

TEST_F(EncryptionTest, RemoteStatesAreMatchedByName) {
  const Encryption all = read(fixed("m", "1") + plain_method + R"(remote_state_data_sources {
    default { method = method.unencrypted.u }
    remote_state_data_source "a" { method = method.aes_gcm.m }
    remote_state_data_source "net.a[0]" { method = method.aes_gcm.m }
  })")
                             .value();
  EXPECT_TRUE(all.for_remote_state("data.terraform_remote_state.a").encrypts());
  EXPECT_TRUE(all.for_remote_state("module.net.data.terraform_remote_state.a[0]").encrypts());
  EXPECT_FALSE(all.for_remote_state("module.net.data.terraform_remote_state.a").encrypts());
  EXPECT_FALSE(all.state.is_configured());
}

TEST_F(EncryptionTest, EachMistakeGivesOneErrorWithoutSecrets) {
  const std::string phrase = "passphrase = \"classified-classified\"\n";
  const std::string kms = "kms_key_id = \"k\"\nkey_spec = \"AES_256\"\n";
  const std::vector<std::pair<std::string, std::string>> cases{
      {"state {}\nstate {}", "encryption-duplicate"},
      {fixed("m", "1") + fixed("m", "1"), "encryption-duplicate"},
      {"plan { enforced = true }", "encryption-method-missing"},
      {"state { method = \"aes_gcm\" }", "encryption-method-missing"},
      {use_m, "encryption-undeclared"},
      {"method \"rot13\" \"m\" {}\nstate { method = method.rot13.m }", "encryption-type"},
      {std::string("method \"aes_gcm\" \"m\" {}\n") + use_m, "encryption-argument-missing"},
      {fixed("m", "256") + use_m, "encryption-keys"},
      {fixed("m", "0, 1") + use_m, "encryption-argument"},
      {fixed("m", "1", "aad = \"classified\"") + use_m, "encryption-argument"},
      {keyed("azure_vault", ""), "encryption-type"},
      {keyed("pbkdf2", "passphrase = \"classified\""), "encryption-argument"},
      {keyed("pbkdf2", phrase + "iterations = 1000"), "encryption-argument"},
      {keyed("pbkdf2", phrase + "key_length = 20"), "encryption-argument"},
      {keyed("pbkdf2", phrase + "salt_length = -1"), "encryption-argument"},
      {keyed("pbkdf2", phrase + "hash_function = \"sha1\""), "encryption-argument"},
      {keyed("pbkdf2", "chain = key_provider.pbkdf2.k"), "key-provider-cycle"},
      {keyed("pbkdf2", "chain = key_provider.pbkdf2.other"), "encryption-undeclared"},
      {keyed("pbkdf2", "chain = key_provider.pbkdf2"), "encryption-keys"},
      {keyed(
           "pbkdf2",
           "chain = key_provider.pbkdf2.j\nencrypted_metadata_alias = \"key_provider.pbkdf2.j\"") +
           "key_provider \"pbkdf2\" \"j\" {\n" + phrase + "}",
       "key-metadata-clash"},
      {keyed("external", "command = []"), "encryption-argument"},
      {keyed("openbao", "key_name = \"k\"\nkey_length = 24"), "encryption-argument"},
      {keyed("gcp_kms", "kms_encryption_key = \"k\""), "encryption-argument-missing"},
      {keyed("aws_kms", kms + R"(assume_role = { role_arn = "r", externalid = "classified" })"),
       "encryption-argument"},
      {keyed("aws_kms", kms + R"(assume_role = { session_name = "s" })"), "encryption-argument"},
      {keyed("aws_kms", kms + "assume_role_with_web_identity = { tags = {} }"),
       "encryption-argument"},
      {keyed("aws_kms", "kms_key_id = \"k\"\nkey_spec = \"RSA\""), "encryption-argument"}};
  for (const auto& [text, code] : cases) {
    EXPECT_FALSE(read("", text)) << text;
    EXPECT_EQ(test::codes(diagnostics), test::Codes{code}) << text;
    for (const Diagnostic& problem : diagnostics) {
      EXPECT_FALSE(problem.range) << text;
      EXPECT_FALSE(mentions(problem.detail, "classified"));
      EXPECT_TRUE(mentions(problem.detail, "of TF_ENCRYPTION"));
    }
  }
}

}  // namespace
}  // namespace loam::encryption

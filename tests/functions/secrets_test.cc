#include <fmt/core.h>
#include <gtest/gtest.h>
#include <openssl/evp.h>
#include <openssl/pem.h>
#include <openssl/rsa.h>

#include <memory>

#include "base/hash.h"
#include "base/strings.h"
#include "functions/examples.h"

namespace loam::test {
namespace {

TEST(Impure, AreUnknownInAPlan) {
  expect_examples({{R"([uuid(), timestamp(), bcrypt("x"), plantimestamp()])",
                    "[?string, ?string, ?string, ?string]"}},
                  {.pure = true});
  EXPECT_EQ(outcome("plantimestamp()", {.pure = true, .plan_timestamp = "2031-07-04T00:00:00Z"}),
            R"("2031-07-04T00:00:00Z")");
}

TEST(Impure, AreNewEachTimeInAnApply) {
  expect_examples({
      {"[length(uuid()), uuid() == uuid()]", "[36, false]"},
      {R"(timecmp(timestamp(), "2001-01-01T00:00:00Z"))", "1"},
      {R"(substr(bcrypt("x", 4), 0, 7))", R"("$2a$04$")"},
      {R"(bcrypt("x", 4) == bcrypt("x", 4))", "false"},
      {R"(bcrypt("x", 40))", bad_call},
      {R"(bcrypt(format("%80s", ""), 4))", bad_call},
  });
}

class Rsa : public testing::Test {
 protected:
  [[nodiscard]] std::string encrypted(std::string_view text) const {
    const std::unique_ptr<EVP_PKEY_CTX, decltype(&EVP_PKEY_CTX_free)> context(
        EVP_PKEY_CTX_new(key_.get(), nullptr), EVP_PKEY_CTX_free);
    std::string bytes(key_bytes, '\0');
    std::size_t size = bytes.size();
    EVP_PKEY_encrypt_init(context.get());
    EVP_PKEY_encrypt(context.get(), reinterpret_cast<unsigned char*>(bytes.data()), &size,
                     reinterpret_cast<const unsigned char*>(text.data()), text.size());
    return to_base64(bytes);
  }

  [[nodiscard]] std::string pem(decltype(&PEM_write_bio_PrivateKey) write) const {
    const std::unique_ptr<BIO, decltype(&BIO_free)> out(BIO_new(BIO_s_mem()), BIO_free);
    write(out.get(), key_.get(), nullptr, nullptr, 0, nullptr, nullptr);
    char* text = nullptr;
    const long size = BIO_get_mem_data(out.get(), &text);
    return {text, static_cast<std::size_t>(size)};
  }

  [[nodiscard]] std::string openssh(std::string_view cipher) const {
    std::string secret = "samesame" + field("ssh-rsa");
    for (const char* name : {"n", "e", "d", "rsa-coefficient1", "rsa-factor1", "rsa-factor2"}) {
      BIGNUM* number = nullptr;
      EVP_PKEY_get_bn_param(key_.get(), name, &number);
      std::string bytes(key_bytes + 1, '\0');
      BN_bn2binpad(number, reinterpret_cast<unsigned char*>(bytes.data()), key_bytes + 1);
      BN_free(number);
      secret += field(bytes);
    }
    const std::string body = std::string("openssh-key-v1\0", 15) + field(cipher) + field("none") +
                             field("") + word(1) + field("public") + field(secret);
    return fmt::format("-----BEGIN {0}-----\n{1}\n-----END {0}-----\n", "OPENSSH PRIVATE KEY",
                       to_base64(body));
  }

  static std::string decrypted(const std::string& data, const std::string& key) {
    return outcome(fmt::format("rsadecrypt({}, {})", quote(data), quote(key)));
  }

 private:
  static std::string word(std::size_t number) {
    return {'\0', '\0', static_cast<char>(number >> 8), static_cast<char>(number)};
  }
  static std::string field(std::string_view bytes) { return word(bytes.size()).append(bytes); }

  static constexpr int key_bytes = 128;
  std::shared_ptr<EVP_PKEY> key_{EVP_RSA_gen(8 * key_bytes), EVP_PKEY_free};
};

TEST_F(Rsa, DecryptsWithEachKeyFormat) {
  const std::string data = encrypted("swordfish");
  EXPECT_EQ(decrypted(data, pem(PEM_write_bio_PrivateKey)), R"("swordfish")");
  EXPECT_EQ(decrypted(data, pem(PEM_write_bio_PrivateKey_traditional)), R"("swordfish")");
  EXPECT_EQ(decrypted(data, openssh("none")), R"("swordfish")");
}

TEST_F(Rsa, RefusesBadKeysAndData) {
  EXPECT_EQ(decrypted(encrypted("x"), openssh("aes256-ctr")), bad_argument);
  EXPECT_EQ(decrypted(encrypted("x"), openssh("none").substr(0, 200)), bad_argument);
  EXPECT_EQ(decrypted("???", openssh("none")), bad_argument);
  EXPECT_EQ(decrypted("AAAA", openssh("none")), bad_call);
}

}  // namespace
}  // namespace loam::test

#include "functions/rsa.h"

#include <openssl/core_names.h>
#include <openssl/err.h>
#include <openssl/evp.h>
#include <openssl/param_build.h>
#include <openssl/pem.h>

#include <algorithm>

#include "base/hash.h"
#include "functions/support.h"

namespace loam::functions {
namespace {

template <typename T>
std::unique_ptr<T, void (*)(T*)> owned(T* object, void (*release)(T*)) {
  return {object, release};
}

const unsigned char* openssl_bytes(std::string_view bytes) {
  return reinterpret_cast<const unsigned char*>(bytes.data());
}

/// Takes a field with a four-byte length in front. Empty if the data is cut short.
std::string_view read_ssh_field(std::string_view& rest) {
  std::size_t size = 0;
  for (const char byte : rest.substr(0, 4)) size = (size << 8) | static_cast<unsigned char>(byte);
  if (rest.size() < 4 + size) return rest = {};
  const std::string_view field = rest.substr(4, size);
  rest.remove_prefix(4 + size);
  return field;
}

EVP_PKEY* key_from_ssh_numbers(std::string_view rest) {
  const auto number = [&rest] {
    const std::string_view bytes = read_ssh_field(rest);
    return owned(BN_bin2bn(openssl_bytes(bytes), static_cast<int>(bytes.size()), nullptr),
                 BN_clear_free);
  };
  const auto modulus = number();
  const auto public_exponent = number();
  const auto private_exponent = number();
  if (rest.empty()) return nullptr;  // The primes follow in any whole key.

  const auto builder = owned(OSSL_PARAM_BLD_new(), OSSL_PARAM_BLD_free);
  OSSL_PARAM_BLD_push_BN(builder.get(), OSSL_PKEY_PARAM_RSA_N, modulus.get());
  OSSL_PARAM_BLD_push_BN(builder.get(), OSSL_PKEY_PARAM_RSA_E, public_exponent.get());
  OSSL_PARAM_BLD_push_BN(builder.get(), OSSL_PKEY_PARAM_RSA_D, private_exponent.get());
  const auto parameters = owned(OSSL_PARAM_BLD_to_param(builder.get()), OSSL_PARAM_free);
  const auto context =
      owned(EVP_PKEY_CTX_new_from_name(nullptr, "RSA", nullptr), EVP_PKEY_CTX_free);
  EVP_PKEY* key = nullptr;
  if (EVP_PKEY_fromdata_init(context.get()) > 0) {
    EVP_PKEY_fromdata(context.get(), &key, EVP_PKEY_KEYPAIR, parameters.get());
  }
  return key;
}

/// The format of `ssh-keygen`, which OpenSSL does not read. `body` follows the BEGIN line.
EVP_PKEY* read_openssh_key(std::string_view body) {
  const std::string bytes = from_base64(body.substr(0, body.find('-'))).value_or("");
  std::string_view rest = bytes;
  if (!consume(rest, {"openssh-key-v1", sizeof "openssh-key-v1"})) return nullptr;
  if (read_ssh_field(rest) != "none") return nullptr;  // The cipher.
  read_ssh_field(rest);                                // The key derivation and its options.
  read_ssh_field(rest);
  if (!consume(rest, {"\0\0\0\1", 4})) return nullptr;  // The number of keys.
  read_ssh_field(rest);                                 // The public key.
  std::string_view secret = read_ssh_field(rest);
  secret.remove_prefix(std::min<std::size_t>(8, secret.size()));  // Two check words.
  return read_ssh_field(secret) == "ssh-rsa" ? key_from_ssh_numbers(secret) : nullptr;
}

EVP_PKEY* read_private_key(std::string_view pem) {
  constexpr std::string_view openssh_line = "-----BEGIN OPENSSH PRIVATE KEY-----";
  if (const std::size_t at = pem.find(openssh_line); at != std::string_view::npos) {
    return read_openssh_key(pem.substr(at + openssh_line.size()));
  }
  const auto input = owned(BIO_new_mem_buf(pem.data(), static_cast<int>(pem.size())), BIO_vfree);
  const auto no_passphrase = [](char*, int, int, void*) { return -1; };  // Or OpenSSL would prompt.
  return input ? PEM_read_bio_PrivateKey(input.get(), nullptr, no_passphrase, nullptr) : nullptr;
}

}  // namespace

std::optional<RsaPrivateKey> RsaPrivateKey::parse(std::string_view pem) {
  RsaPrivateKey key;
  key.key_ = owned(read_private_key(pem), EVP_PKEY_free);
  ERR_clear_error();
  if (!key.key_ || EVP_PKEY_is_a(key.key_.get(), "RSA") == 0) return std::nullopt;
  return key;
}

std::optional<std::string> RsaPrivateKey::decrypt(std::string_view bytes) const {
  const auto context = owned(EVP_PKEY_CTX_new(key_.get(), nullptr), EVP_PKEY_CTX_free);
  std::string plain(static_cast<std::size_t>(EVP_PKEY_get_size(key_.get())), '\0');
  std::size_t size = plain.size();
  EVP_PKEY_decrypt_init(context.get());
  // From version 3.2, OpenSSL would otherwise answer a wrong key with random bytes.
  EVP_PKEY_CTX_ctrl_str(context.get(), "rsa_pkcs1_implicit_rejection", "0");
  const int status = EVP_PKEY_decrypt(context.get(), reinterpret_cast<unsigned char*>(plain.data()),
                                      &size, openssl_bytes(bytes), bytes.size());
  ERR_clear_error();
  if (status <= 0) return std::nullopt;
  plain.resize(size);
  return plain;
}

}  // namespace loam::functions

#include "server/http/same_secret.h"

#include <openssl/crypto.h>

#include <string>

#include "base/hash.h"

namespace loam::server::http {

bool is_same_secret(std::string_view given, std::string_view expected) {
  // Digests have one length, so that is not given away either.
  const std::string first = digest(Digest::sha256, given);
  const std::string second = digest(Digest::sha256, expected);
  return CRYPTO_memcmp(first.data(), second.data(), first.size()) == 0;
}

}  // namespace loam::server::http

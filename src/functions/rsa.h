#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>

struct evp_pkey_st;

namespace loam::functions {

class RsaPrivateKey {
 public:
  /// PEM in the PKCS #1, PKCS #8 or OpenSSH format, without a passphrase.
  static std::optional<RsaPrivateKey> parse(std::string_view pem);

  /// With PKCS #1 v1.5 padding. Nothing if the bytes were not encrypted for this key.
  [[nodiscard]] std::optional<std::string> decrypt(std::string_view bytes) const;

 private:
  std::shared_ptr<evp_pkey_st> key_;
};

}  // namespace loam::functions

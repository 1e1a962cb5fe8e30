#pragma once

#include <string>
#include <string_view>

#include "base/hash.h"

namespace loam::functions {

/// Each of these is a function of a string, and with `file` before its name, of a file.
struct DigestFunction {
  std::string_view name;
  std::string_view algorithm;
  Digest digest;
  std::string_view notation;
  std::string (*encode)(std::string_view bytes);
};

inline constexpr DigestFunction digest_functions[] = {
    {"md5", "MD5", Digest::md5, "hexadecimal", to_hex},
    {"sha1", "SHA-1", Digest::sha1, "hexadecimal", to_hex},
    {"sha256", "SHA-256", Digest::sha256, "hexadecimal", to_hex},
    {"sha512", "SHA-512", Digest::sha512, "hexadecimal", to_hex},
    {"base64sha256", "SHA-256", Digest::sha256, "Base64", to_base64},
    {"base64sha512", "SHA-512", Digest::sha512, "Base64", to_base64},
};

}  // namespace loam::functions

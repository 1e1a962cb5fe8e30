#include <crypt.h>
#include <fmt/core.h>

#include <array>
#include <memory>
#include <utility>

#include "base/shared_library.h"
#include "base/strings.h"
#include "functions/digests.h"
#include "functions/families.h"
#include "functions/rsa.h"
#include "functions/support.h"

namespace loam::functions {
namespace {

struct Libcrypt {
  SharedLibrary library{{"libcrypt.so.1", "the bcrypt function", "libcrypt1"}};
  LOAM_LIBRARY_FUNCTION(crypt_gensalt_rn);
  LOAM_LIBRARY_FUNCTION(crypt_rn);
};

Value run_bcrypt(const Call& call) {
  constexpr std::int64_t usual_cost = 10;
  if (call.arguments.size() > 2) throw CallError("there can be only one cost");
  std::int64_t cost = call.arguments.size() == 2 ? whole_number(call[1], "the cost") : usual_cost;
  if (cost < 4) cost = usual_cost;
  if (cost > 31) throw CallError("the cost can be at most 31");
  const std::string phrase(call[0].as_string());
  if (phrase.size() > 72) throw CallError("bcrypt takes at most 72 bytes");
  if (phrase.find('\0') != std::string::npos) throw CallError("bcrypt takes no NUL character");

  static const Libcrypt libcrypt;
  const std::string salt = random_bytes(16);
  std::array<char, CRYPT_GENSALT_OUTPUT_SIZE> setting{};
  libcrypt.crypt_gensalt_rn("$2a$", static_cast<unsigned long>(cost), salt.data(),
                            static_cast<int>(salt.size()), setting.data(), setting.size());
  const auto scratch = std::make_unique<crypt_data>();
  const char* hash =
      libcrypt.crypt_rn(phrase.c_str(), setting.data(), scratch.get(), sizeof(crypt_data));
  if (hash == nullptr) throw CallError("this system's libcrypt lacks bcrypt");
  return Value::string(hash);
}

Value run_rsadecrypt(const Call& call) {
  const auto bytes = from_base64(call[0].as_string());
  if (!bytes) throw CallError(0, not_base64);
  const auto key = RsaPrivateKey::parse(call[1].as_string());
  if (!key) throw CallError(1, "not an RSA private key in PEM without a passphrase");
  auto plain = key->decrypt(*bytes);
  if (!plain) throw CallError("the data was not encrypted for this key with PKCS #1 v1.5 padding");
  return Value::string(*std::move(plain));
}

/// Takes 32 digits, or the 8-4-4-4-12 form alone, in braces or after `urn:uuid:`.
std::optional<std::string> uuid_bytes(std::string_view given) {
  std::string text = ascii_lower(given);
  if (text.size() == 45 && text.starts_with("urn:uuid:")) text.erase(0, 9);
  if (text.size() == 38) text = text.substr(1, 36);
  if (text.size() == 36) {
    for (const std::size_t dash : {23, 18, 13, 8}) {
      if (text[dash] == '-') text.erase(dash, 1);
    }
  }
  if (text.size() != 32) return std::nullopt;
  std::string bytes;
  for (std::size_t i = 0; i < text.size(); i += 2) {
    const auto byte = parse_unsigned(std::string_view(text).substr(i, 2), 16);
    if (!byte) return std::nullopt;
    bytes += static_cast<char>(*byte);
  }
  return bytes;
}

Value run_uuidv5(const Call& call) {
  constexpr std::pair<std::string_view, std::string_view> namespaces[] = {
      {"dns", "6ba7b810-9dad-11d1-80b4-00c04fd430c8"},
      {"url", "6ba7b811-9dad-11d1-80b4-00c04fd430c8"},
      {"oid", "6ba7b812-9dad-11d1-80b4-00c04fd430c8"},
      {"x500", "6ba7b814-9dad-11d1-80b4-00c04fd430c8"}};
  std::string_view space = call[0].as_string();
  for (const auto& [name, uuid] : namespaces) {
    if (space == name) space = uuid;
  }
  auto input = uuid_bytes(space);
  if (!input) throw CallError("the namespace must be dns, url, oid, x500 or a UUID");
  std::string bytes = digest(Digest::sha1, input->append(call[1].as_string())).substr(0, 16);
  bytes[6] = static_cast<char>((bytes[6] & 0x0f) | 0x50);  // The version.
  bytes[8] = static_cast<char>((bytes[8] & 0x3f) | 0x80);  // The variant.
  return Value::string(format_uuid(bytes));
}

}  // namespace

Family crypto_functions(const Context& context) {
  Family family{"Hashes and ciphers"};
  const Type string = Type::string();
  for (const DigestFunction& function : digest_functions) {
    family
        .add(function.name, fmt::format("The {} digest of the string, in {}.", function.algorithm,
                                        function.notation))
        .takes_string("str")
        .gives(string, [&function](const Call& call) {
          return Value::string(function.encode(digest(function.digest, call[0].as_string())));
        });
  }
  family
      .add("bcrypt",
           "Hashes a password with a new salt, at a `cost` of 10 unless given. Unknown until the "
           "apply.")
      .takes_string("str")
      .takes_more("cost", Type::number())
      .gives(string,
             [&](const Call& call) { return context.pure ? unknown_string() : run_bcrypt(call); });
  family.add("rsadecrypt", "Decrypts Base64 text, padded by PKCS #1 v1.5, with a key in PEM.")
      .takes_string("ciphertext")
      .takes_string("privatekey")
      .gives(string, run_rsadecrypt);
  family.add("uuid", "A new random UUID. Unknown until the apply.").gives(string, [&](const Call&) {
    return context.pure ? unknown_string() : Value::string(random_uuid());
  });
  family
      .add("uuidv5", "The UUID of `name` in a `namespace`: `dns`, `url`, `oid`, `x500` or a UUID.")
      .takes_string("namespace")
      .takes_string("name")
      .gives(string, run_uuidv5);
  return family;
}

}  // namespace loam::functions

#pragma once

#include <chrono>
#include <optional>
#include <string>
#include <string_view>

#include "server/model/records.h"
#include "server/store/store.h"

// Secrets are random and long, so one round of SHA-256 is enough to store them by.
namespace loam::server::api {

struct IssuedToken {
  Token token;
  std::string secret;  // Shown once, and never stored.

  /// The token as it is shown, with the member `secret`.
  [[nodiscard]] std::string json() const;
};

/// Takes the role, description and expiry of `wanted`. An empty `id` gets a random one.
[[nodiscard]] IssuedToken create_token(Transaction& tx, std::string_view actor, std::string id,
                                       const Token& wanted);
/// Its sessions and signed URIs end with it.
void revoke_token(Transaction& tx, std::string_view actor, const std::string& name);

/// What a secret stands for.
struct Grant {
  Token token;
  std::string purpose;  // Of a signed URI.
};

/// Secrets that stand in for a token for a while.
inline constexpr std::string_view session_kind = "session";
inline constexpr std::string_view link_kind = "link";

[[nodiscard]] std::string issue_grant(Transaction& tx, std::string_view kind, const Grant& grant,
                                      std::chrono::seconds lifetime);
void erase_grant(Transaction& tx, std::string_view kind, std::string_view secret);
/// An empty `kind` is for a token's own secret. Nothing if it is unknown, revoked or expired.
[[nodiscard]] std::optional<Grant> find_grant(Transaction& tx, std::string_view kind,
                                              std::string_view secret);

[[nodiscard]] std::string hash_secret(std::string_view secret);

}  // namespace loam::server::api

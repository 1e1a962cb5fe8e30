#include "server/api/access/tokens.h"

#include <fmt/core.h>

#include <utility>
#include <vector>

#include "base/hash.h"
#include "base/strings.h"
#include "net/url.h"
#include "server/model/codec.h"
#include "server/model/names.h"
#include "server/model/refusal.h"
#include "server/service/call.h"
#include "server/store/notes.h"
#include "server/store/tables.h"

namespace loam::server::api {
namespace {

std::string random_secret() { return to_hex(random_bytes(32)); }

std::string grant_key(std::string_view kind, std::string_view secret) {
  return fmt::format("{}/{}", kind, hash_secret(secret));
}

/// The hash tells a token from a later one of the same name.
std::optional<Grant> grant_of_token(Transaction& tx, const std::string& name, std::string_view hash,
                                    std::string_view purpose) {
  std::optional<Token> token = find<Token>(tx, name);
  if (!token || token->secret_hash != hash) return std::nullopt;
  if (token->expire_time != Time() && token->expire_time <= tx.now()) return std::nullopt;
  return Grant{std::move(*token), std::string(purpose)};
}

}  // namespace

std::string hash_secret(std::string_view secret) { return to_hex(digest(Digest::sha256, secret)); }

std::string IssuedToken::json() const {
  const JsonDocument shown = parse_json(to_json(token, Form::shown));
  JsonWriter out;
  out.begin_object();
  for (const Json& member : shown.root().children()) out.key(member.key()).copy(member);
  return out.key("secret").string(secret).end_object().take();
}

IssuedToken create_token(Transaction& tx, std::string_view actor, std::string id,
                         const Token& wanted) {
  if (id.empty()) id = random_id("token");
  check_id(id, "token");
  if (wanted.expire_time != Time() && wanted.expire_time <= tx.now()) {
    throw Refusal(Refusal::Code::invalid_argument, "The token's expiry is in the past.");
  }
  IssuedToken issued{wanted, fmt::format("loam_{}_{}", id, random_secret())};
  Token& token = issued.token;
  token.name = "tokens/" + id;
  token.secret_hash = hash_secret(issued.secret);
  token.create_time = tx.now();
  if (find<Token>(tx, token.name)) {
    throw Refusal(Refusal::Code::already_exists,
                  fmt::format("{} exists. Revoke it, or choose another id.", token.name));
  }
  put(tx, token);
  audit(tx, actor, "tokens.create", token.name, name_of(token.role));
  return issued;
}

void revoke_token(Transaction& tx, std::string_view actor, const std::string& name) {
  erase<Token>(tx, require<Token>(tx, name).name);
  audit(tx, actor, "tokens.delete", name);
}

std::string issue_grant(Transaction& tx, std::string_view kind, const Grant& grant,
                        std::chrono::seconds lifetime) {
  std::string secret = random_secret();
  JsonWriter out;
  out.begin_object().key("token").string(grant.token.name);
  out.key("hash").string(grant.token.secret_hash).key("purpose").string(grant.purpose);
  put_note(tx, grant_key(kind, secret), out.end_object().text(), lifetime);
  return secret;
}

void erase_grant(Transaction& tx, std::string_view kind, std::string_view secret) {
  erase_note(tx, grant_key(kind, secret));
}

std::optional<Grant> find_grant(Transaction& tx, std::string_view kind, std::string_view secret) {
  if (kind.empty()) {
    const std::vector<std::string_view> parts = split(secret, '_');
    if (parts.size() != 3) return std::nullopt;
    return grant_of_token(tx, "tokens/" + net::percent_encode(parts[1]), hash_secret(secret), {});
  }
  const std::optional<std::string> note = find_note(tx, grant_key(kind, secret));
  if (!note) return std::nullopt;
  const JsonDocument document = parse_json(*note);
  const Json& stored = document.root();
  return grant_of_token(tx, std::string(stored["token"].text()), stored["hash"].text(),
                        stored["purpose"].text());
}

}  // namespace loam::server::api

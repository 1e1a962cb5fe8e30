#include <fmt/core.h>

#include <chrono>
#include <string>
#include <utility>

#include "server/api/access/gate.h"
#include "server/api/messages.h"
#include "server/api/routes/groups.h"
#include "server/api/routes/records.h"

namespace loam::server::api {
namespace {

constexpr std::chrono::seconds session_lifetime = std::chrono::hours(12);

http::Response post_token(const Context& context) {
  const auto wanted = from_json<Token>(context.body, Form::request);
  const IssuedToken issued = context.services.store.write([&](Transaction& tx) {
    return create_token(tx, context.caller().name, context.parameter("tokenId"), wanted);
  });
  return json_reply(issued.json());
}

http::Response remove_token(const Context& context) {
  context.services.store.write(
      [&](Transaction& tx) { revoke_token(tx, context.caller().name, context.name); });
  return json_reply();
}

http::Response get_caller(const Context& context) {
  return texts_reply({{"name", context.caller().name}, {"role", name_of(context.caller().role)}});
}

std::pair<std::string, std::string> cookie_header(const Context& context, std::string_view secret,
                                                  std::chrono::seconds lifetime) {
  return {"Set-Cookie", fmt::format("{}={}; Path=/; Max-Age={}; HttpOnly; SameSite=Strict{}",
                                    session_cookie, secret, lifetime.count(),
                                    context.services.is_reached_by_https() ? "; Secure" : "")};
}

http::Response post_session(const Context& context) {
  const std::string secret = context.services.store.write([&](Transaction& tx) {
    audit(tx, context.caller().name, "sessions.create", {}, "from " + context.request.peer);
    return issue_grant(tx, session_kind, context.grant, session_lifetime);
  });
  return {.status = context.route.status,
          .headers = {{"Location", "/"}, cookie_header(context, secret, session_lifetime)}};
}

http::Response remove_session(const Context& context) {
  context.services.store.write(
      [&](Transaction& tx) { erase_grant(tx, session_kind, session_secret(context.request)); });
  http::Response reply = json_reply();
  reply.headers.push_back(cookie_header(context, {}, {}));
  return reply;
}

}  // namespace

Routes access_routes() {
  const Shape* token = &shape_of<Token>();
  return {
      list_route({"tokens.list", "/v1/tokens", Role::admin, "List tokens", list_records<Token>,
                  "ListTokensResponse", "tokens", token}),
      {.id = "tokens.create",
       .method = "POST",
       .path = "/v1/tokens",
       .role = Role::admin,
       .summary = "Make a token",
       .handle = post_token,
       .parameters = {{"tokenId", Shape::Kind::text, "The last part of its name. Else random."}},
       .takes = {token},
       .gives = {message("IssuedToken", {text_field("secret", "Shown only now.")}, token)}},
      {.id = "tokens.delete",
       .method = "DELETE",
       .path = "/v1/tokens/{token}",
       .role = Role::admin,
       .summary = "Revoke a token, with its sessions and signed URIs",
       .handle = remove_token,
       .gives = {empty_message()}},
      list_route({"auditEntries.list", "/v1/auditEntries", Role::admin, "Read the audit trail",
                  list_records<AuditEntry>, "ListAuditEntriesResponse", "auditEntries",
                  &shape_of<AuditEntry>()}),
      {.id = "caller.get",
       .method = "GET",
       .path = "/v1/caller",
       .role = Role::viewer,
       .summary = "See whose token this is",
       .handle = get_caller,
       .gives = {message("Caller", {text_field("name", "Of the token."),
                                    {"role", &shape_of<Role>(), "What it may do."}})}},
      {.id = "sessions.create",
       .method = "POST",
       .path = "/session",
       .role = Role::viewer,
       .summary = "Trade the form field `token` for a browser's cookie",
       .handle = post_session,
       .takes = {.media_types = {"application/x-www-form-urlencoded"}},
       .body_limit = 4096,
       .proof = Proof::form,
       .status = 303,
       .for_browsers = true},
      {.id = "sessions.delete",
       .method = "DELETE",
       .path = "/session",
       .role = Role::viewer,
       .summary = "Sign out",
       .handle = remove_session,
       .gives = {empty_message()}},
  };
}

}  // namespace loam::server::api

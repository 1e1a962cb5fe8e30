#include "server/api/replies.h"

#include "server/web/assets.h"

namespace loam::server::api {
namespace {

std::pair<int, std::string_view> status_and_name(Refusal::Code code) {
  using enum Refusal::Code;
  switch (code) {
    case cancelled: return {499, "CANCELLED"};
    case invalid_argument: return {400, "INVALID_ARGUMENT"};
    case deadline_exceeded: return {504, "DEADLINE_EXCEEDED"};
    case not_found: return {404, "NOT_FOUND"};
    case already_exists: return {409, "ALREADY_EXISTS"};
    case permission_denied: return {403, "PERMISSION_DENIED"};
    case resource_exhausted: return {429, "RESOURCE_EXHAUSTED"};
    case failed_precondition: return {400, "FAILED_PRECONDITION"};
    case aborted: return {409, "ABORTED"};
    case unimplemented: return {501, "UNIMPLEMENTED"};
    case internal: return {500, "INTERNAL"};
    case unavailable: return {503, "UNAVAILABLE"};
    case unauthenticated: return {401, "UNAUTHENTICATED"};
    case unknown: break;
  }
  return {500, "UNKNOWN"};
}

}  // namespace

http::Response json_reply(std::string json) {
  return {.content_type = json_type, .body = std::move(json) + '\n'};
}

http::Response texts_reply(
    std::initializer_list<std::pair<std::string_view, std::string_view>> members) {
  JsonWriter out;
  out.begin_object();
  for (const auto& [name, text] : members) out.key(name).string(text);
  return json_reply(out.end_object().take());
}

http::Response error_reply(const Refusal& refusal, int status) {
  const auto [usual_status, name] = status_and_name(refusal.code());
  if (status == 0) status = usual_status;
  JsonWriter out;
  out.begin_object().key("error").begin_object().key("code").integer(status);
  out.key("message").string(refusal.what()).key("status").string(name);
  http::Response reply = json_reply(out.end_object().end_object().take());
  reply.status = status;
  // Never "Basic": a browser would keep that password and send it for other sites' requests.
  if (status == 401) reply.headers.emplace_back("WWW-Authenticate", "Bearer");
  if (status == 429) reply.headers.emplace_back("Retry-After", "1");
  return reply;
}

http::Response sign_in_reply() {
  return {.status = 401,
          .content_type = html_type,
          .body = web::sign_in_page(),
          .headers = {{"Content-Security-Policy", web::content_security_policy()},
                      {"WWW-Authenticate", "Bearer"}}};
}

}  // namespace loam::server::api

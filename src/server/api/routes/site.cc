#include <optional>
#include <string>

#include "base/file.h"
#include "server/api/context.h"
#include "server/api/messages.h"
#include "server/api/openapi.h"
#include "server/api/replies.h"
#include "server/api/routes/groups.h"
#include "server/web/assets.h"

namespace loam::server::api {
namespace {

constexpr std::size_t webhook_body_limit = std::size_t{25} << 20;  // The most that GitHub sends.

http::Response get_health(const Context& context) {
  if (context.services.stopping.requested()) {
    throw Refusal(Refusal::Code::unavailable, "The server is shutting down.");
  }
  context.services.store.read([](Transaction& tx) { tx.run("SELECT 1"); });
  return texts_reply({{"status", "SERVING"}});
}

http::Response get_metrics(const Context& context) {
  return {.content_type = "text/plain; version=0.0.4; charset=utf-8",
          .body = context.services.metrics.text(context.services.store)};
}

http::Response get_openapi(const Context& /*context*/) {
  static const std::string document = openapi_document(routes());
  return json_reply(document);
}

http::Response get_asset(const Context& context) {
  const std::optional<web::Asset> asset = web::asset(context.request.path);
  if (!asset) throw Refusal(Refusal::Code::not_found, "There is no such file.");
  return {.content_type = std::string(asset->content_type),
          .body = std::string(asset->body),
          .headers = {{"Content-Security-Policy", web::content_security_policy()}}};
}

http::Response post_webhook(const Context& context) {
  const forge::Receipt receipt = context.services.receive_webhook(
      file_name(context.route.path), context.request.headers, context.body);
  return {.status = receipt.status, .content_type = text_type, .body = receipt.text + '\n'};
}

Route webhook_route(std::string_view id, const char* path, std::string_view summary) {
  return {.id = id,
          .method = "POST",
          .path = path,
          .summary = summary,
          .handle = post_webhook,
          .takes = {.media_types = {json_type}},
          .gives = {.media_types = {"text/plain"}},
          .body_limit = webhook_body_limit,
          .proof = Proof::signature,
          .status = 202};
}

}  // namespace

Routes site_routes() {
  return {
      {.id = "health.get",
       .method = "GET",
       .path = "/healthz",
       .summary = "See whether the server and its database answer",
       .handle = get_health,
       .gives = {message("Health", {text_field("status", "Always SERVING.")})},
       .body_limit = 0,
       .proof = Proof::none},
      {.id = "metrics.get",
       .method = "GET",
       .path = "/metrics",
       .role = Role::viewer,
       .summary = "Get metrics for Prometheus",
       .handle = get_metrics,
       .gives = {.media_types = {"text/plain"}}},
      {.id = "openapi.get",
       .method = "GET",
       .path = "/openapi.json",
       .role = Role::viewer,
       .summary = "Get this document",
       .handle = get_openapi,
       .gives = {.media_types = {json_type}}},
      {.id = "web.page",
       .method = "GET",
       .path = "/",
       .role = Role::viewer,
       .summary = "Open the web interface",
       .handle = get_asset,
       .gives = {.media_types = {"text/html"}},
       .for_browsers = true},
      {.id = "web.asset",
       .method = "GET",
       .path = "/assets/{asset}",
       .role = Role::viewer,
       .summary = "Get a file of the web interface",
       .handle = get_asset,
       .gives = {.media_types = {"*/*"}},
       .for_browsers = true},
      webhook_route("webhooks.github", "/webhooks/github", "Take an event that GitHub has signed"),
      webhook_route("webhooks.gitlab", "/webhooks/gitlab", "Take an event with GitLab's secret"),
  };
}

}  // namespace loam::server::api

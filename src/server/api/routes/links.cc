#include "server/api/routes/links.h"

#include <fmt/core.h>

#include <algorithm>
#include <chrono>

#include "server/model/codec.h"

namespace loam::server::api {
namespace {

std::string base_url(const Context& context) {
  if (!context.services.public_url.empty()) return context.services.public_url;
  const auto url = net::Url::parse((context.services.uses_tls ? "https://" : "http://") +
                                   context.request.header("Host"));
  if (!url) refuse_argument("The request has no usable Host header.");
  return url->origin();
}

}  // namespace

std::string sign_link(const Context& context, Transaction& tx, const Link& link) {
  JsonWriter out;
  out.begin_object().key("route").string(link.route).key("owner").string(link.owner);
  out.key("unit").string(link.unit).key("lockId").string(link.lock_id);
  out.key("draft").boolean(link.draft).end_object();
  const std::string secret =
      issue_grant(tx, link_kind, {context.grant.token, out.take()}, std::chrono::minutes(15));
  const auto route = std::find_if(routes().begin(), routes().end(),
                                  [&](const Route& one) { return one.id == link.route; });
  return fmt::format("{}{}?token={}", base_url(context), route->path, secret);
}

Link followed_link(const Context& context) {
  const JsonDocument document = parse_json(context.grant.purpose);
  const auto at = [&](std::string_view key) { return std::string(document.root()[key].text()); };
  if (at("route") != context.route.id) {
    throw Refusal(Refusal::Code::permission_denied, "This URI was signed for another purpose.");
  }
  return {at("route"), at("owner"), at("unit"), at("lockId"), document.root()["draft"].is_true()};
}

}  // namespace loam::server::api

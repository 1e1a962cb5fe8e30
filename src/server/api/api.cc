#include "server/api/api.h"

#include <fmt/core.h>

#include <chrono>
#include <exception>
#include <memory>
#include <utility>

#include "server/api/replies.h"

namespace loam::server::api {
namespace {

/// A webhook's signature can be checked only once its body is in memory.
constexpr int large_webhooks_at_once = 16;

bool may_have_large_body(const http::Request& request) {
  constexpr std::size_t digits_below_a_megabyte = 6;
  return !request.header("Transfer-Encoding").empty() ||
         request.header("Content-Length").size() > digits_below_a_megabyte;
}

void add_security_headers(http::Response& reply, const Services& services) {
  const auto add = [&](const char* name, const char* value) {
    if (net::field(reply.headers, name).empty()) reply.headers.emplace_back(name, value);
  };
  add("Cache-Control", "no-store");
  add("Content-Security-Policy", "default-src 'none'; frame-ancestors 'none'; sandbox");
  add("Cross-Origin-Opener-Policy", "same-origin");
  add("Cross-Origin-Resource-Policy", "same-origin");
  add("Referrer-Policy", "no-referrer");
  add("X-Content-Type-Options", "nosniff");
  // Only for a name that is this server's: browsers apply it to every port of a host.
  if (services.public_url.starts_with("https:")) {
    add("Strict-Transport-Security", "max-age=31536000");
  }
}

}  // namespace

struct Api::Pending {
  Context context;
  std::chrono::steady_clock::time_point start = std::chrono::steady_clock::now();
  std::optional<http::Response> refusal;
  std::shared_ptr<void> large_webhook;  // Gives its place back when it is destroyed.
};

Api::Api(Services services, std::int64_t requests_per_second, Log& log)
    : services_(std::move(services)), gate_(services_.store, requests_per_second), log_(log) {}

http::Reception Api::receive(const http::Request& request) {
  Match match = find_route(request.method, request.path);
  const auto pending = std::make_shared<Pending>(
      Pending{.context = {services_, request, *match.route, std::move(match.name)}});
  try {
    admit(*pending);
  } catch (const std::exception&) {
    pending->refusal = reply_to_exception(pending->context);
  }
  return {.body_limit = pending->refusal ? 0 : match.route->body_limit,
          .answer = [this, pending](std::optional<std::string> body) {
            http::Response reply = pending->refusal ? std::move(*pending->refusal)
                                                    : answer(pending->context, std::move(body));
            add_security_headers(reply, services_);
            account_for(*pending, reply.status);
            return reply;
          }};
}

void Api::admit(Pending& pending) {
  Context& context = pending.context;
  gate_.check_head(context);
  if (context.route.path.starts_with("/v1/")) context.check_parameters();
  if (context.route.proof == Proof::signature && may_have_large_body(context.request)) {
    pending.large_webhook = std::shared_ptr<void>(nullptr, [this](void*) { --large_webhooks_; });
    if (++large_webhooks_ > large_webhooks_at_once) {
      throw Refusal(Refusal::Code::resource_exhausted, "Too many large webhooks are under way.");
    }
  }
}

http::Response Api::answer(Context& context, std::optional<std::string> body) {
  if (!body) {
    const std::string message =
        fmt::format("The body is over this call's limit of {} bytes.", context.route.body_limit);
    return error_reply(Refusal(Refusal::Code::invalid_argument, message), 413);
  }
  try {
    context.body = std::move(*body);
    gate_.check_body(context);
    context.check_message();
    return context.route.handle(context);
  } catch (const std::exception&) {
    return reply_to_exception(context);
  }
}

http::Response Api::reply_to_exception(const Context& context) {
  try {
    throw;
  } catch (const Refusal& refusal) {
    const bool offers_sign_in =
        context.route.for_browsers && refusal.code() == Refusal::Code::unauthenticated;
    return offers_sign_in ? sign_in_reply() : error_reply(refusal);
  } catch (const DatabaseError& error) {
    log_.error("database.failed", {{"route", context.route.id}, {"error", error.what()}});
    return error_reply(Refusal(Refusal::Code::unavailable,
                               "The database failed. Try again, with the same requestId if any."));
  } catch (const std::exception& error) {
    log_.error("request.failed", {{"route", context.route.id}, {"error", error.what()}});
    return error_reply(Refusal(Refusal::Code::internal, "The server failed; its log says why."));
  }
}

void Api::account_for(const Pending& pending, int status) {
  const Context& context = pending.context;
  const auto time = std::chrono::steady_clock::now() - pending.start;
  services_.metrics.count_request(context.route.id, status, time);
  if (context.route.proof == Proof::none && status == 200) return;
  log_.info("request",
            {{"route", context.route.id},
             {"target", context.name},
             {"status", std::int64_t{status}},
             {"milliseconds", std::chrono::duration_cast<std::chrono::milliseconds>(time).count()},
             {"caller", context.grant.token.name},
             {"peer", context.request.peer}});
  try {
    if (status == 401 || status == 403) gate_.record_refusal(context, status);
  } catch (const DatabaseError& error) {
    log_.error("database.failed", {{"route", context.route.id}, {"error", error.what()}});
  }
}

}  // namespace loam::server::api
